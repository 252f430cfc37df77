"""Each bug is found with no assertion, and each fixed twin survives. RECKON_SEEDS=1000 searches longer."""

import pytest


@pytest.mark.parametrize("name", ["workspace", "page"])
def test_the_fixed_operator_survives(reckon_sim, name):
    reckon_sim.survives(f"{name}_fixed.py", f"{name}.yaml", seeds=40)


@pytest.mark.parametrize(
    ("name", "finding"),
    [("workspace", "END/persistentvolumeclaims/extra"), ("page", "END/configmaps/data.index.html")],
)
def test_the_bug_is_found(reckon_sim, name, finding):
    report = reckon_sim.search(f"{name}_buggy.py", f"{name}.yaml")
    print(report.text)
    assert [failure.name for failure in report.failures] == [finding]
    assert "NOT REPLAYED" not in report.text


def test_the_fixed_workspace_survives_a_search_that_gets_to_its_recreation(reckon_sim):
    reckon_sim.survives("workspace_fixed.py", "workspace.yaml", seeds=400)
