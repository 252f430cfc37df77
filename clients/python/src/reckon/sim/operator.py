"""An operator as a test describes it."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reckon.manifests import Manifests


@dataclasses.dataclass(frozen=True)
class Operator:
    """`path` is the file or files that `kopf run` would be given, and `modules` what it would get with `-m`.

    `python_path` has the directories that it also imports from, and `options` go to `kopf.operator`.

    `name` is its process's in reports and scenarios. A `trusted` one is a stand-in for something else in the cluster:
    it suffers no faults and is not judged. `manifests` are initial objects, and it gets the webhook calls that they
    configure.

    By default the first is named "operator", and the others after their files. A trusted one gets its own prefix for
    kopf's annotations and finalizer. Two others that handle the same objects must set their own, as on a real cluster.
    """

    path: str | Path | Sequence[str | Path] = ()
    _: dataclasses.KW_ONLY
    modules: Sequence[str] = ()
    python_path: Sequence[str | Path] = ()
    name: str = ""
    trusted: bool = False
    manifests: Sequence[Manifests] = ()
    options: Mapping[str, Any] = dataclasses.field(default_factory=dict)


def as_label(name: str) -> str:
    """`name`, made fit for a part of a host's name."""
    return re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
