"""Finds where an operator has kopf record its attempts. A handler that polls for ever changes nothing else."""

from collections.abc import Iterator
from typing import Any

import kopf

# Paths are cut at dots, so the first covers every annotation under kopf.zalando.org/.
DEFAULT_PATHS = ["metadata.annotations.kopf.zalando", "status.kopf"]


def paths_of(settings: kopf.OperatorSettings, registry: kopf.OperatorRegistry) -> list[str]:
    """Those that DEFAULT_PATHS miss. Each is exact, since the operator's own annotations may share a prefix."""
    handlers = [str(handler.id) for handler in registry._changing.get_all_handlers()]
    storages = (settings.persistence.progress_storage, settings.persistence.diffbase_storage)
    paths = {path for storage in storages for path in _paths(storage, handlers)}
    if registry._spawning.get_all_handlers():
        # Once a daemon has returned, kopf drops its finalizer only at the next event, and a restart puts it back.
        paths.add(f"metadata.finalizers[{settings.persistence.finalizer}]")
    return sorted(path for path in paths if not path.startswith(tuple(f"{each}." for each in DEFAULT_PATHS)))


def _paths(storage: Any, handlers: list[str]) -> Iterator[str]:
    for part in getattr(storage, "storages", ()):
        yield from _paths(part, handlers)
    if isinstance(storage, kopf.StatusProgressStorage):
        yield from (".".join(storage.field), ".".join(storage.touch_field))
    elif isinstance(storage, kopf.StatusDiffBaseStorage):
        yield ".".join(storage.field)
    elif isinstance(storage, kopf.AnnotationsProgressStorage):
        yield from _annotations(storage, [*handlers, storage.touch_key])
    elif isinstance(storage, kopf.AnnotationsDiffBaseStorage):
        yield from _annotations(storage, [storage.key])


def _annotations(storage: Any, keys: list[str]) -> Iterator[str]:
    return (f"metadata.annotations.{name}" for key in [*keys, "kopf-managed"] for name in storage.make_keys(key))
