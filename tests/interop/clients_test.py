"""Real, unmodified clients against `reckon serve`, with their default flags."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

HERE = Path(__file__).parent
WEB = (HERE / "manifests/web.yaml").read_text()
NEXT_WEB = WEB.replace("web:1", "web:2").replace("        - {name: DROPPED, value: b}\n", "")
WIDGET = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 3}}\n"
CONTAINER = "{.spec.template.spec.containers[0]"


@pytest.fixture(autouse=True)
def own_cluster(reckon, tmp_path, monkeypatch):
    """Every client finds this test's server, and no cache or settings of the user's."""
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith(("XDG_", "HELM_", "KUBERNETES_"))]:
        monkeypatch.delenv(name)


def run(program, line, text, status):
    done = subprocess.run(
        [program, *line.split()], input=text, capture_output=True, text=True, timeout=60, cwd=HERE, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    # A warning or a logged retry would show that the client had to fall back.
    assert status or not done.stderr
    return done.stdout + done.stderr


def kubectl(line, manifest=None, status=0):
    return run("kubectl", line + (" -f -" if manifest else ""), manifest and "---\n" + manifest, status)


def helm(line):
    return run("helm", line, None, 0)


def eventually(ask, wanted):
    deadline = time.monotonic() + 60
    while (answer := ask()) != wanted:
        assert time.monotonic() < deadline, answer
        time.sleep(0.2)


@contextmanager
def running(*command):
    with subprocess.Popen(command) as process:
        try:
            yield
            assert process.poll() is None
        finally:
            process.kill()


@pytest.mark.parametrize("how", ["apply", "apply --server-side"])
def test_apply_removes_what_a_manifest_drops(how):
    kubectl(how, WEB)
    kubectl(how, NEXT_WEB)
    assert kubectl(f"get deploy web -o jsonpath={CONTAINER}.env[*].name}}") == "KEPT"
    assert kubectl("get deploy web -o jsonpath={.metadata.generation}") == "2"
    assert "unknown field" in kubectl("apply", WEB.replace("replicas", "replica"), status=1)


def test_server_side_apply_takes_over_from_client_side_and_reports_conflicts():
    kubectl("apply", WEB)
    kubectl("apply --server-side", NEXT_WEB)
    assert kubectl(f"get deploy web -o jsonpath={CONTAINER}.image}}") == "web:2"
    assert 'conflict with "kubectl"' in kubectl("apply --server-side --field-manager=other", WEB, status=1)


def test_apply_reads_a_list():
    items = [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}} for name in "ab"]
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    assert kubectl("apply", listed) == "configmap/a created\nconfigmap/b created\n"


def test_create_sends_protobuf():
    kubectl("create namespace shop")
    kubectl("-n shop create secret generic key --from-literal=k=v")
    kubectl("-n shop create deployment web --image=web:1 --port=80")
    kubectl("-n shop create job once --image=job:1")
    assert kubectl("-n shop get secret key -o jsonpath={.data.k}") == "dg=="
    assert kubectl("-n shop get all -o name") == "deployment.apps/web\njob.batch/once\n"


def test_get_and_describe():
    kubectl("apply", WEB)
    header, row = (line.split() for line in kubectl("get deployments").splitlines())
    assert header == ["NAME", "READY", "UP-TO-DATE", "AVAILABLE", "AGE"]
    assert row[:2] == ["web", "0/2"]
    assert "2 desired" in kubectl("describe deployment web")
    assert "No resource quota" in kubectl("describe namespace default")


def test_diff_changes_nothing():
    kubectl("apply", WEB)
    assert kubectl("diff", WEB) == ""
    assert "+        image: web:2" in kubectl("diff", NEXT_WEB, status=1)
    assert kubectl(f"get deploy web -o jsonpath={CONTAINER}.image}}") == "web:1"


def test_explain_and_custom_kinds():
    assert "replicas\t<integer>" in kubectl("explain deployment.spec")
    kubectl("apply -f manifests/widgets.yaml")
    kubectl("wait --for=condition=Established crd/widgets.example.com")
    assert "How wide it is." in kubectl("explain widget.spec.size")
    kubectl("apply", WIDGET)
    kubectl("apply", WIDGET.replace("3", "4"))
    assert kubectl("get wd").split() == ["NAME", "SIZE", "a", "4"]


def test_wait_sees_a_scale():
    kubectl("apply", WEB)
    with subprocess.Popen(["kubectl", "wait", "--for=jsonpath={.spec.replicas}=5", "deploy/web"]) as waiting:
        kubectl("scale deploy/web --replicas=3")
        assert waiting.poll() is None
        kubectl("scale deploy/web --current-replicas=3 --replicas=5")
    assert waiting.returncode == 0


def test_delete_empties_a_namespace():
    kubectl("create namespace shop")
    kubectl("-n shop apply", WEB)
    kubectl("delete namespace shop")
    assert kubectl("get deployments -A -o name") == ""


def test_auth_follows_roles_tokens_and_impersonation():
    kubectl("create serviceaccount reader")
    kubectl("create role reader --verb=list --resource=pods")
    kubectl("create rolebinding reader --role=reader --serviceaccount=default:reader")
    token = kubectl("create token reader").strip()
    for who in (f"--token={token}", "--as=system:serviceaccount:default:reader"):
        assert "system:serviceaccount:default:reader" in kubectl(f"{who} auth whoami")
        assert kubectl(f"{who} auth can-i list pods") == "yes\n"
        assert "cannot list resource" in kubectl(f"{who} get secrets", status=1)


def test_helm_installs_upgrades_and_uninstalls():
    def objects():
        return kubectl("-n shop get configmaps,deployments,services -o name").split()

    helm("install shop ./chart -n shop --create-namespace")
    assert objects() == ["configmap/shop", "deployment.apps/shop", "service/shop"]
    helm("upgrade shop ./chart -n shop --set greeting=goodbye,withService=false")
    assert objects() == ["configmap/shop", "deployment.apps/shop"]
    assert kubectl("-n shop get configmap shop -o jsonpath={.data.greeting}") == "goodbye"
    helm("uninstall shop -n shop --wait")
    assert objects() == []


def test_kopf_writes_status_and_holds_a_finalizer():
    kubectl("apply -f manifests/widgets.yaml")
    with running("kopf", "run", "--all-namespaces", HERE / "widget_operator.py"):
        kubectl("apply", WIDGET)
        kubectl("wait --for=jsonpath={.status.made.area}=9 widget/a")
        assert "kopf.zalando.org" in kubectl("get widget a -o jsonpath={.metadata.finalizers}")
        kubectl("delete widget a")
        assert kubectl("get configmaps,widgets -o name") == "configmap/a-was-here\n"


def test_a_fabric8_informer_hears_each_change():
    command = ["java", "-XX:TieredStopAtLevel=1", HERE / "fabric8/Informer.java"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.stdout.splitlines() == ["added {k=1}", "updated {k=2}", "deleted"], done.stderr


def test_a_kube_rs_controller_follows_its_objects_and_those_that_it_owns():
    def copies():
        return kubectl("get secrets -o jsonpath={.items[*].data.k}").split()

    kubectl("create configmap a --from-literal=k=1")
    with running("copier"):
        eventually(copies, ["MQ=="])
        kubectl('patch configmap a -p {"data":{"k":"2"}}')
        eventually(copies, ["Mg=="])
        kubectl("delete secret a --wait=false")
        eventually(copies, ["Mg=="])
        kubectl("delete configmap a")
        eventually(copies, [])


def test_the_controller_manager_makes_pods(reckon):
    def images():
        return sorted(kubectl("get pods -o jsonpath={.items[*].spec.containers[0].image}").split())

    # Its own health port is off, so that it listens nowhere.
    flags = [f"--kubeconfig={reckon.kubeconfig}", "--controllers=deployment,replicaset", "--secure-port=0"]
    with running("kube-controller-manager", *flags):
        kubectl("apply", WEB)
        eventually(images, ["web:1", "web:1"])
        kubectl("apply", NEXT_WEB)
        # No Pod becomes ready, so the rollout stops at its surge.
        eventually(images, ["web:1", "web:1", "web:2"])
        kubectl("delete deployment web --cascade=foreground")
        eventually(images, [])
