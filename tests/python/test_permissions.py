"""An operator that runs as its ServiceAccount."""

import pytest

MAKES_A_CHILD = """
    @on_create
    def made(body, **_):
        kopf.info(body, reason="Making", message="a child")
        with contextlib.suppress(client.exceptions.ConflictException):
            client.CoreV1Api().create_namespaced_config_map("default", {"metadata": {"name": "child"}})
        return True
"""
APPLICATION = {
    "pages": ("example.com", ["list", "watch", "patch"]),
    "pages/status": ("example.com", ["patch"]),
    "configmaps": ("", ["create"]),
}
FRAMEWORK = {
    "customresourcedefinitions": ("apiextensions.k8s.io", ["list", "watch"]),
    "namespaces": ("", ["list", "watch"]),
    "events": ("", ["create"]),
}


def granting(rules):
    """A scenario whose account has these rules."""
    role = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "pages"}}
    binding = {
        "kind": "ClusterRoleBinding",
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "pages"},
        "subjects": [{"kind": "ServiceAccount", "name": "pages", "namespace": "default"}],
    }
    listed = [{"apiGroups": [group], "resources": [name], "verbs": verbs} for name, (group, verbs) in rules.items()]
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "pages", "namespace": "default"}}
    return {"objects": [account, role | {"rules": listed}, role | binding]}


def test_a_role_like_that_in_kopfs_manual_passes(search):
    """It names a version in an API group, and peering's resources, which this cluster lacks."""
    idle = {
        "validatingwebhookconfigurations": ("admissionregistration.k8s.io/v1", ["create", "patch"]),
        "clusterkopfpeerings": ("kopf.dev", ["list", "watch", "patch", "get"]),
    }
    report = search(MAKES_A_CHILD, "status.made", granting(APPLICATION | FRAMEWORK | idle))
    assert report.ok and not report.findings
    assert all(name in str(report.coverage.unused_permissions) for name in idle)


def test_a_sufficient_role_passes_and_its_spare_rules_are_listed(search):
    scenario = granting(APPLICATION | FRAMEWORK | {"secrets": ("", ["get"])})
    report = search(MAKES_A_CHILD, "status.made", scenario, namespaces=["default"])
    assert report.ok and not report.findings
    [account], [unused] = report.coverage.service_accounts, report.coverage.unused_permissions
    assert "pages" in account and "secrets" in unused


@pytest.mark.parametrize("resource", APPLICATION)
def test_a_missing_rule_is_the_only_failure(search, resource):
    rules = {name: rule for name, rule in APPLICATION.items() if name != resource}
    [failure] = search(MAKES_A_CHILD, scenario=granting(rules | FRAMEWORK) | {"serviceAccount": "pages"}).failures
    assert failure.name.startswith("FORBIDDEN/") and all(part in failure.name for part in resource.split("/"))


def test_what_kopf_can_do_without_is_only_a_warning(search):
    report = search(MAKES_A_CHILD, "status.made", granting(APPLICATION), namespaces=["default"])
    assert report.ok and all(any(resource in each.name for each in report.warnings) for resource in FRAMEWORK)


def test_the_same_request_is_needed_when_it_serves_a_handler(search):
    source = """
        @kopf.on.event("namespaces")
        def seen(**_):
            pass
    """
    [failure] = search(source, scenario=granting(APPLICATION)).failures
    assert failure.name == "FORBIDDEN/namespaces/list"
