"""Plays stories.yaml on kube-controller-manager and on `reckon serve --workloads`, and compares what settles."""

import difflib
import json
import re
import subprocess
import sys
import time
from pathlib import Path

import yaml
from conform import Json, Server
from served import scratch, serve

HERE = Path(__file__).parent
GROUPS = {
    "api/v1": ("pods", "persistentvolumeclaims"),
    "apis/apps/v1": ("deployments", "replicasets", "statefulsets", "daemonsets", "controllerrevisions"),
    "apis/batch/v1": ("jobs",),
}
PREFIXES = {resource: prefix for prefix, resources in GROUPS.items() for resource in resources}
PATIENCE = 120
# What each side chooses freely: hashes, generated suffixes, UIDs and times.
FREE = re.compile(
    r'\b[0-9a-f-]{36}\b|\b[4-9bcdf]{7,10}\b|(?<=-)[bcdfghj-np-tv-xz24-9]{5}(?=")|\d{4}-\d\d-\d\dT[\d:]{8}Z'
)


class Cluster:
    def __init__(self, server: Server) -> None:
        self.server, self.connection = server, server.connect()

    def ask(self, method: str, path: str, body: Json = None) -> Json:
        media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.server.token}", "Content-Type": media_type}
        self.connection.request(method, path, None if body is None else json.dumps(body), headers)
        response = self.connection.getresponse()
        answer = json.loads(response.read())
        if response.status >= 300 and response.status != 404:
            raise RuntimeError(f"{method} {path}: {answer}")
        return answer

    def prepare(self, namespaces: list[str]) -> None:
        """Two nodes, and a class whose volumes both binders find and neither provisions."""
        for name in namespaces:
            self.ask("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        manual = {"metadata": {"name": "manual"}, "provisioner": "kubernetes.io/no-provisioner"}
        self.ask("POST", "/apis/storage.k8s.io/v1/storageclasses", manual)
        for name in ("n1", "n2"):
            self.ask("POST", "/api/v1/nodes", {"metadata": {"name": name, "labels": {"kubernetes.io/hostname": name}}})
            self.ask("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": None}})
            volume = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "2Gi"}, "storageClassName": "manual"}
            spec = {**volume, "hostPath": {"path": "/data"}}
            self.ask("POST", "/api/v1/persistentvolumes", {"metadata": {"name": name}, "spec": spec})

    def play(self, namespace: str, step: Json) -> None:
        resource, name = step.get("create") or step.get("patch") or step["delete"], step.get("name", "a")
        path = f"/{PREFIXES[resource]}/namespaces/{namespace}/{resource}"
        if "create" in step:
            self.ask("POST", path, {"metadata": {"name": name, "labels": step.get("labels")}, "spec": step["spec"]})
        elif "patch" in step:
            self.ask("PATCH", f"{path}/{name}", step["body"])
        else:
            self.ask("DELETE", f"{path}/{name}?propagationPolicy=Background")

    def run_pods(self) -> None:
        """Stands in for the kubelet that the reference lacks."""
        for pod in self.ask("GET", "/api/v1/pods?fieldSelector=status.phase=Pending")["items"]:
            ends = pod["spec"]["restartPolicy"] == "Never"
            ready = not ends and pod["spec"]["containers"][0]["image"] != "broken"
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            condition = {"type": "Ready", "status": str(ready), "lastTransitionTime": now}
            status = {"phase": "Succeeded" if ends else "Running", "conditions": [condition]}
            path = "/api/v1/namespaces/{namespace}/pods/{name}/status".format(**pod["metadata"])
            self.ask("PATCH", path, {"status": status})

    def snapshot(self) -> dict[str, list[str]]:
        by_namespace: dict[str, list[str]] = {}
        for resource, prefix in PREFIXES.items():
            for item in self.ask("GET", f"/{prefix}/{resource}")["items"]:
                text = FREE.sub("*", json.dumps({resource: comparable(resource, item)}, indent=1, sort_keys=True))
                by_namespace.setdefault(item["metadata"]["namespace"], []).append(text)
        return {namespace: sorted(texts) for namespace, texts in by_namespace.items()}


def comparable(resource: str, item: Json) -> Json:
    """Leaves out what depends on the order of events, and what a scheduler or kubelet writes."""
    metadata, spec, status = item["metadata"], item.get("spec", {}), item.get("status", {})
    for field in ("managedFields", "resourceVersion"):
        metadata.pop(field, None)
    status["conditions"] = sorted(status.get("conditions", []), key=lambda condition: condition["type"])
    for condition in status["conditions"]:
        condition.pop("lastProbeTime", None)
    if resource == "pods":
        ready = any(each["type"] == "Ready" and each["status"] == "True" for each in status["conditions"])
        item["status"] = {"phase": status["phase"], "ready": ready}
        spec.pop("nodeName", None)
        spec.pop("affinity", None)
    elif resource == "replicasets":
        status["observedGeneration"] = status.get("observedGeneration") == metadata.pop("generation")
    elif resource == "persistentvolumeclaims":
        spec["volumeName"] = "volumeName" in spec
    return item


def differences(reference: Cluster, model: Cluster) -> dict[str, str]:
    """By namespace, once both sides agree twice in a row or patience runs out."""
    deadline, agreed = time.monotonic() + PATIENCE, 0
    while True:
        reference.run_pods()
        time.sleep(0.5)
        wanted, found = reference.snapshot(), model.snapshot()
        agreed = agreed + 1 if wanted == found else 0
        if agreed == 2 or time.monotonic() > deadline:
            break
    lines = {name: ["\n".join(side.get(name, [])).splitlines() for side in (wanted, found)] for name in wanted | found}
    return {
        name: "\n".join(difflib.unified_diff(left, right, "reference", "reckon", lineterm=""))
        for name, (left, right) in lines.items()
        if left != right
    }


def compare_stories(reference: Cluster, model: Cluster) -> list[bool]:
    stories = yaml.safe_load((HERE / "stories.yaml").read_text())["stories"]
    for cluster in (reference, model):
        cluster.prepare(list(stories))
    for index in range(max(map(len, stories.values()))):
        for name, steps in stories.items():
            for cluster in (reference, model) if index < len(steps) else ():
                cluster.play(name, steps[index])
        if failures := differences(reference, model):
            for name, difference in failures.items():
                print(f"FAIL {name}, after step {index + 1}\n{difference}")
            return [False] * len(failures)
    return [True] * len(stories)


def wait_with_clients(kubeconfig: Path) -> list[bool]:
    with scratch() as directory:
        chart = Path(directory) / "shop"
        commands: list[list[str | Path]] = [
            ["helm", "create", chart],
            ["helm", "install", "shop", chart, "--wait", "--timeout=60s"],
            ["kubectl", "set", "image", "deployment/shop", "shop=other"],
            ["kubectl", "rollout", "status", "deployment/shop", "--timeout=60s"],
            ["helm", "uninstall", "shop", "--wait", "--timeout=60s"],
        ]
        return [
            subprocess.run([*command, "--kubeconfig", kubeconfig], check=False).returncode == 0 for command in commands
        ]


def main(reference_kubeconfig: Path) -> int:
    with serve("--workloads-config", HERE / "pods.yaml") as served:
        results = compare_stories(Cluster(Server.from_kubeconfig(reference_kubeconfig)), Cluster(served.server))
    with serve("--workloads") as served:
        results += wait_with_clients(served.kubeconfig)
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
