"""write_audit.py COUNT: prints an audit log of that many writes, to measure `reckon import`.

Each has the whole Deployment of deployment.json as its request and as its answer. 5,000 are alive, and each is
replaced after 18 updates.
"""

import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

LIVE = 5000
WRITES_PER_LIFE = 20
START = datetime(2025, 1, 1, tzinfo=UTC)
EVENT = (
    '{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":"RequestResponse","auditID":"%036x",'
    '"stage":"ResponseComplete","requestURI":"/apis/apps/v1/namespaces/shop/deployments/%s","verb":"%s",'
    '"user":{"username":"alice"},"userAgent":"kubectl/v1.34.3","objectRef":{"resource":"deployments",'
    '"namespace":"shop","name":"%s","apiGroup":"apps","apiVersion":"v1"},"responseStatus":{"code":%d},'
    '"requestObject":%s,"responseObject":%s,"requestReceivedTimestamp":"%s","stageTimestamp":"%s"}'
)


def main(count: int) -> None:
    deployment = json.loads(Path(__file__).with_name("deployment.json").read_text())
    deployment["metadata"] |= {"name": "@NAME", "namespace": "shop", "uid": "@NAME", "resourceVersion": "@VERSION"}
    deployment["metadata"]["labels"]["turn"] = "@VERSION"
    template = json.dumps(deployment, separators=(",", ":"))
    for number in range(count):
        life, age = divmod(number // LIVE, WRITES_PER_LIFE)
        name = f"web-{life}-{number % LIVE}"
        verb, code = ("create", 201) if age == 0 else ("delete" if age == WRITES_PER_LIFE - 1 else "update", 200)
        answer = template.replace("@NAME", name).replace("@VERSION", str(number + 1))
        sent = template.replace("@NAME", name).replace("@VERSION", str(max(number + 1 - LIVE, 0)))
        time = (START + timedelta(milliseconds=5 * number)).isoformat(timespec="microseconds")
        print(EVENT % (number, name, verb, name, code, sent, answer, time, time))


if __name__ == "__main__":
    main(int(sys.argv[1]))
