"""Plays stories.yaml on kube-controller-manager and on `reckon serve --workloads`, and compares what settles."""

import difflib
import ipaddress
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
    "api/v1": (
        *("pods", "persistentvolumeclaims", "services", "endpoints"),
        *("resourcequotas", "serviceaccounts", "configmaps", "secrets"),
    ),
    "apis/apps/v1": ("deployments", "replicasets", "statefulsets", "daemonsets", "controllerrevisions"),
    "apis/batch/v1": ("jobs", "cronjobs"),
    "apis/discovery.k8s.io/v1": ("endpointslices",),
    "apis/policy/v1": ("poddisruptionbudgets",),
}
PREFIXES = {resource: prefix for prefix, resources in GROUPS.items() for resource in resources}
PATIENCE = 120
POD = "/api/v1/namespaces/{namespace}/pods/{name}"
# What each side chooses freely: hashes, generated suffixes, UIDs, times and addresses.
FREE = re.compile(
    r'\b[0-9a-f-]{36}\b|\b[4-9bcdf]{7,10}\b|(?<=-)[bcdfghj-np-tv-xz24-9]{5}(?=[" \\])|\d{4}-\d\d-\d\dT[\d:]{8}Z'
    r"|\b10(\.\d+){3}\b"
)


class Cluster:
    def __init__(self, server: Server) -> None:
        self.server, self.connection = server, server.connect()
        self.addresses = iter(ipaddress.ip_network("10.1.0.0/16").hosts())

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
            metadata = {"name": name, "labels": step.get("labels"), "annotations": step.get("annotations")}
            self.ask("POST", path, {"metadata": metadata} | {key: step[key] for key in ("spec", "type") if key in step})
        elif "patch" in step:
            self.ask("PATCH", f"{path}/{name}{'/status' if 'status' in step['body'] else ''}", step["body"])
        else:
            self.ask("DELETE", f"{path}/{name}?propagationPolicy=Background")

    def run_pods(self) -> None:
        """Stands in for the scheduler and kubelet that the reference lacks."""
        for pod in self.ask("GET", "/api/v1/pods?fieldSelector=spec.nodeName=n1")["items"]:
            if "deletionTimestamp" in pod["metadata"]:
                options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
                self.ask("DELETE", POD.format(**pod["metadata"]), options)
        for pod in self.ask("GET", "/api/v1/pods?fieldSelector=status.phase=Pending")["items"]:
            ends = pod["spec"]["restartPolicy"] == "Never"
            image = pod["spec"]["containers"][0]["image"]
            ready = not ends and image != "broken"
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            condition = {"type": "Ready", "status": str(ready), "lastTransitionTime": now}
            address = str(next(self.addresses))
            status: Json = {"phase": "Succeeded" if ends else "Running", "conditions": [condition]}
            status |= {"podIP": address, "podIPs": [{"ip": address}]}
            if image == "fails":
                container = {"name": "c", "state": {"terminated": {"exitCode": 3}}}
                status |= {"phase": "Failed", "containerStatuses": [container]}
            path = POD.format(**pod["metadata"])
            # Only an endpoint needs a Node, and a Pod without one is quicker to delete.
            if pod["metadata"]["namespace"].endswith("service"):
                binding = {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": "n1"}}
                self.ask("POST", f"{path}/binding", binding)
            self.ask("PATCH", f"{path}/status", {"status": status})

    def snapshot(self, namespaces: list[str]) -> dict[str, list[str]]:
        by_namespace: dict[str, list[str]] = {name: [] for name in namespaces}
        for resource, prefix in PREFIXES.items():
            for item in self.ask("GET", f"/{prefix}/{resource}")["items"]:
                if item["metadata"]["namespace"] not in by_namespace:
                    continue
                text = FREE.sub("*", json.dumps({resource: comparable(resource, item)}, indent=1, sort_keys=True))
                by_namespace[item["metadata"]["namespace"]].append(text)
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
    elif resource in ("configmaps", "secrets"):
        item["data"] = {key: text if key == "namespace" else bool(text) for key, text in item.get("data", {}).items()}
        metadata["annotations"].pop("kubernetes.io/description", None)
    elif resource in ("endpoints", "endpointslices"):
        metadata.pop("annotations", None)
        metadata.pop("generation", None)
        return unordered_endpoints(item)
    return item


def unordered_endpoints(value: Json) -> Json:
    """Sorts every list, and leaves out the Nodes, which each side chooses freely."""
    if isinstance(value, dict):
        return {key: unordered_endpoints(each) for key, each in value.items() if key != "nodeName"}
    if isinstance(value, list):
        return sorted(map(unordered_endpoints, value), key=lambda each: FREE.sub("*", json.dumps(each, sort_keys=True)))
    return value


def differences(reference: Cluster, model: Cluster, namespaces: list[str]) -> dict[str, str]:
    """By namespace, once both sides agree twice in a row or patience runs out."""
    deadline, agreed = time.monotonic() + PATIENCE, 0
    while True:
        reference.run_pods()
        time.sleep(0.5)
        wanted, found = reference.snapshot(namespaces), model.snapshot(namespaces)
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
    passing = list(stories)
    # Step 0 is the empty namespace, whose default account a Pod needs.
    for number in range(max(map(len, stories.values())) + 1):
        for name in passing:
            for cluster in (reference, model) if 0 < number <= len(stories[name]) else ():
                cluster.play(name, stories[name][number - 1])
        for name, difference in differences(reference, model, passing).items():
            print(f"FAIL {name}, after step {number}\n{difference}")
            passing.remove(name)
    return [name in passing for name in stories]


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
    reference = Server.from_kubeconfig(reference_kubeconfig)
    with serve("--kubernetes-version", reference.release(), "--workloads-config", HERE / "pods.yaml") as served:
        results = compare_stories(Cluster(reference), Cluster(served.server))
    with serve("--workloads") as served:
        results += wait_with_clients(served.kubeconfig)
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
