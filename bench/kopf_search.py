"""The search that tools/bench times under pytest."""

from reckon.sim import Simulator


def test_workspace(reckon_sim: Simulator) -> None:
    reckon_sim.survives("../examples/kopf/workspace_fixed.py", "../examples/kopf/workspace.yaml")
