"""The disagreements that are left on purpose. docs/conformance.md lists them."""

from conform import Json
from trial import Disagreement


def known_reason(step: Json, found: Disagreement) -> str | None:
    return None
