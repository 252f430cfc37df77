"""Names manifests to the reckon binary."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# A path, or a Helm chart with its options: {"chart": "deploy/chart", "values": {...}}.
Manifests = str | Path | Mapping[str, Any]


def as_argument(manifests: Manifests, directory: Path) -> str:
    """Gives them as `-f` and a driver's `files` take them, with paths relative to `directory`."""
    if not isinstance(manifests, Mapping):
        return str(directory / manifests)
    chart = dict(manifests)
    if "chart" in chart:
        chart["chart"] = str(directory / chart["chart"])
    if isinstance(chart.get("valueFiles"), list | tuple):
        chart["valueFiles"] = [str(directory / path) for path in chart["valueFiles"]]
    return json.dumps(chart, default=str)
