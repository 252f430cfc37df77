"""kube-apiserver and kube-controller-manager write an audit log of a rollout, a conflict, a stuck deletion and the
bug of an example operator."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples/kopf"
CONTROLLERS = ("deployment", "replicaset", "garbage-collector", "namespace", "persistentvolumeclaim-protection")
KINDS = "ns,crd,deploy,rs,pods,cm,secrets,sa,pvc,roles,workspaces"
# The example expects to run in a Pod.
OUTSIDE_A_POD = """
import kopf.cli
from kubernetes import config
config.load_incluster_config = config.load_kube_config
kopf.cli.main()
"""


def reckon(*words, status=0):
    done = subprocess.run([os.environ["RECKON_BIN"], *words], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def by_name(listing):
    return {
        (each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): each for each in listing["items"]
    }


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


class Incidents:
    def __init__(self, home):
        self.home = home
        self.log = home / "log"
        # By name: a resourceVersion, and the cluster's objects then.
        self.points = {}

    def kubectl(self, words, user="alice", stdin=None, status=0):
        command = ["kubectl", f"--kubeconfig={self.home}/kubeconfig", f"--cache-dir={self.home}/cache"]
        command += [f"--as={user}", "--as-group=system:masters", *words.split()]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done.stdout

    def items(self, words):
        return json.loads(self.kubectl(f"get {words} -o json"))["items"]

    def note_point(self, name):
        """Waits for a moment at which nothing is written."""

        def is_still():
            version = json.loads(self.kubectl("get --raw /api/v1/namespaces?limit=1"))["metadata"]["resourceVersion"]
            listing = json.loads(self.kubectl(f"get {KINDS} -A -o json"))
            earlier, self.points[name] = self.points.get(name), (version, listing)
            return earlier == (version, listing)

        wait_for(is_still)

    def roll_out(self):
        self.kubectl("create namespace shop")
        self.kubectl("-n shop create secret generic login --from-literal=password=correct-horse")
        self.kubectl("-n shop create deployment web --image=web:1 --replicas=2")
        self.await_rollout(1)
        self.note_point("deployed")
        self.kubectl("-n shop set image deployment/web web=web:2")
        self.await_rollout(2)
        self.kubectl("-n shop scale deployment/web --replicas=1")
        self.await_rollout(3)
        self.note_point("rolled out")

    def await_rollout(self, generation):
        def is_done():
            # There is no kubelet.
            ready = '{"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}]}}'
            for pod in self.items("-n shop pods --field-selector=status.phase=Pending"):
                self.kubectl(f"-n shop patch pod {pod['metadata']['name']} --subresource=status -p {ready}", "node")
            (web,) = self.items("-n shop deployments")
            counts = {web["status"].get(key) for key in ("replicas", "updatedReplicas", "availableReplicas")}
            return web["status"].get("observedGeneration") == generation and counts == {web["spec"]["replicas"]}

        wait_for(is_done)

    def conflict(self):
        stale = self.kubectl("-n shop create configmap settings --from-literal=mode=a -o json")
        self.kubectl('-n shop patch configmap settings -p {"data":{"mode":"b"}}', "bob")
        self.kubectl("replace -f -", stdin=stale, status=1)

    def stuck_deletion(self):
        self.kubectl("create namespace old")
        for name in ("dns", "plain"):
            self.kubectl(f"-n old create configmap {name}")
        self.kubectl('-n old patch configmap dns -p {"metadata":{"finalizers":["example.com/dns"]}}', "dns-operator")
        self.kubectl("-n old delete configmap dns --wait=false")
        self.kubectl("delete namespace old --wait=false")

    @contextmanager
    def operator(self):
        config = yaml.safe_load((self.home / "kubeconfig").read_text())
        config["users"][0]["user"]["token"] = self.kubectl("-n team create token workspace-operator")
        (self.home / "operator").write_text(json.dumps(config))
        words = [
            sys.executable,
            "-c",
            OUTSIDE_A_POD,
            "run",
            "--standalone",
            "-n",
            "team",
            EXAMPLES / "workspace_buggy.py",
        ]
        with subprocess.Popen(words, env=os.environ | {"KUBECONFIG": str(self.home / "operator")}) as process:
            try:
                yield
            finally:
                process.kill()

    def lose_a_claim(self):
        """The operator may not record its claim, and is restarted once it may."""
        self.kubectl("create namespace team")
        self.kubectl("-n team create serviceaccount workspace-operator")
        self.grant(
            "read",
            "get,list,watch,create",
            "workspaces,persistentvolumeclaims,events,namespaces,customresourcedefinitions",
        )
        self.note_point("before the workspace")
        (step,) = yaml.safe_load((EXAMPLES / "workspace.yaml").read_text())["steps"]
        self.kubectl("-n team create -f -", stdin=json.dumps(step["apply"]))
        with self.operator():
            wait_for(lambda: self.items("-n team pvc"))
        self.grant("write", "patch", "workspaces,workspaces/status")
        with self.operator():
            wait_for(lambda: "status" in self.items("-n team workspaces")[0])

    def grant(self, name, verbs, resources):
        self.kubectl(f"create clusterrole {name} --verb={verbs} --resource={resources}")
        self.kubectl(f"create clusterrolebinding {name} --clusterrole={name} --serviceaccount=team:workspace-operator")


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    incidents = Incidents(home := tmp_path_factory.mktemp("real"))
    policy = {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "RequestResponse"}]}
    (home / "policy").write_text(json.dumps(policy))
    environment = os.environ | {
        "APISERVER_FLAGS": "--audit-policy-file=policy --audit-log-path=audit/audit.log --audit-log-maxsize=1",
        "CONTROLLERS": ",".join(f"{name}-controller" for name in CONTROLLERS),
    }
    (home / "audit").mkdir()
    reference = ROOT / "tests/conformance/reference"
    try:
        subprocess.run(
            [reference, "start", home, os.environ.get("REFERENCE_PORT", "26443")], env=environment, check=True
        )
        incidents.kubectl(f"create -f {EXAMPLES}/workspace_crd.yaml")
        incidents.stuck_deletion()
        wait_for(lambda: "conditions" in incidents.items("namespaces -l kubernetes.io/metadata.name=old")[0]["status"])
        incidents.roll_out()
        incidents.conflict()
        incidents.lose_a_claim()
        incidents.note_point("end")
        # So that the last point lies within the log.
        incidents.kubectl("create namespace last")
    finally:
        subprocess.run([reference, "stop", home], check=True)
    incidents.summary = json.loads(reckon("import", incidents.log, "--audit", home / "audit", "-o", "json"))
    return incidents


@pytest.mark.parametrize("point", ["deployed", "rolled out", "before the workspace", "end"])
def test_the_state_equals_the_clusters(real, point):
    version, listing = real.points[point]
    imported = json.loads(reckon("get", real.log, KINDS, "-A", "-o", "json", "--at", version, "--show-secrets"))
    assert by_name(imported) == by_name(listing)


def test_writes_alone_give_that_state(real, tmp_path):
    """The test's own lists would mend any state that the import got wrong."""
    events = [line for path in (real.home / "audit").iterdir() for line in path.read_text().splitlines()]
    (tmp_path / "a").write_text("\n".join(line for line in events if json.loads(line)["verb"] not in ("get", "list")))
    reckon("import", tmp_path / "log", "--audit", tmp_path / "a")
    for version, listing in real.points.values():
        imported = reckon("get", tmp_path / "log", KINDS, "-A", "-o", "json", "--at", version, "--show-secrets")
        assert by_name(json.loads(imported)) == by_name(listing)


def test_rotated_files_leave_no_gap(real):
    assert real.summary["files"] > 1
    assert (real.summary["badLines"], real.summary["unknownResults"]) == (0, 0)
    assert "lacks writes between" not in reckon("log", real.log)
    assert "correct-horse" not in reckon("log", real.log, "--patch")


def test_why_names_the_causes(real):
    stuck = reckon("why", real.log, "ns/old")
    assert "it contains ConfigMap old/dns, which is Terminating" in stuck
    assert "the finalizer example.com/dns holds it; dns-operator added it" in stuck
    assert "alice could not update ConfigMap shop/settings: 409 Conflict" in reckon("why", real.log, "cm/settings")
    (refusal,) = reckon("log", real.log, "cm/settings", "--refusals", "-o", "json").splitlines()
    assert 'bob patched ConfigMap shop/settings: data.mode "a" -> "b"' in " ".join(
        reckon("show", real.log, f"@{json.loads(refusal)['sequence']}").split()
    )


def test_check_names_the_causes_and_nothing_else(real):
    findings = json.loads(reckon("check", real.log, "-o", "json", status=1))["findings"]
    (failure,) = (each for each in findings if each["level"] == "failure")
    assert failure["name"] == "STUCK/configmaps"
    assert "example.com/dns, which dns-operator added" in failure["message"]
    assert all(each["name"].startswith("FORBIDDEN/workspaces") for each in findings if each["level"] == "warning")


def test_the_scenario_shows_the_operators_bug_again(real, reckon_sim, tmp_path):
    (start, _), (end, listing) = real.points["before the workspace"], real.points["end"]
    assert [each["kind"] for each in listing["items"]].count("PersistentVolumeClaim") == 2
    scenario = tmp_path / "incident.yaml"
    reckon("scenario", real.log, scenario, "--from", start, "--to", end, "--controller", "workspace-operator")
    report = reckon_sim.search(EXAMPLES / "workspace_buggy.py", scenario, seeds=20, stop_at_first=False)
    assert "END/persistentvolumeclaims/extra" in [failure.name for failure in report.failures]
    reckon_sim.survives(EXAMPLES / "workspace_fixed.py", scenario, seeds=10)
