"""The result of a search or a replay."""

import dataclasses
from pathlib import Path
from typing import Any, Literal


@dataclasses.dataclass(frozen=True)
class Finding:
    """`object` is "namespace/name". A field is empty where it does not apply, as `waivers` is in a replay."""

    name: str
    level: Literal["failure", "warning"]
    message: str
    kind: str
    object: str
    field: str
    actor: str
    waivers: list[str]  # YAML for the scenario's `waive`, which accepts this finding and no other.
    also: list["Finding"]  # Other symptoms of the same cause.
    variant: str  # The kind of variant of the scenario that shows it, such as "recreate".
    scenario: str  # The smallest scenario that shows it, as YAML.
    seed: int | None
    log: Path | None


@dataclasses.dataclass(frozen=True)
class StepCoverage:
    """Single faults in one step of the scenario. Step 0 is the operator's start."""

    step: int
    description: str
    tried: int
    possible: int


@dataclasses.dataclass(frozen=True)
class SkippedCheck:
    check: str
    object: str
    reason: str
    runs: int


@dataclasses.dataclass(frozen=True)
class VariantCoverage:
    """The variants of one kind that were derived from the scenario, and the schedules that ran them."""

    kind: str
    tried: int
    possible: int
    refused: int  # By the server or a webhook.
    schedules: int


@dataclasses.dataclass(frozen=True)
class FieldCoverage:
    """What came of editing one field of a custom resource."""

    kind: str
    field: str
    outcome: Literal["effect", "no-effect", "unknown", "refused", "untried"]


@dataclasses.dataclass(frozen=True)
class Coverage:
    """What a search tested. `tried` and `possible` count single faults."""

    tried: int
    possible: int
    steps: list[StepCoverage]
    combinations: int
    skipped: list[SkippedCheck]
    noise: list[str]  # Fields that differ between fault-free runs, and so are not compared.
    unmatched: list[str]  # Waivers, `ignore` paths and assertions that matched nothing.
    variants: list[VariantCoverage]
    fields: list[FieldCoverage]
    service_accounts: list[str]  # Those that the operators ran as.
    unused_permissions: list[str]  # What their roles grant, and no request needed.


@dataclasses.dataclass(frozen=True)
class Report:
    """`ok` is the verdict that `survives` would give, and `text` what it would print."""

    ok: bool
    text: str
    details: dict[str, Any]  # As `--json` writes it.

    @property
    def findings(self) -> list[str]:
        """The names of the failures and the warnings."""
        return [finding["name"] for finding in self.details.get("findings", [])]

    @property
    def failures(self) -> list[Finding]:
        return self._findings_at("failure")

    @property
    def warnings(self) -> list[Finding]:
        return self._findings_at("warning")

    @property
    def coverage(self) -> Coverage:
        """Empty for a replay."""
        given = self.details.get("coverage", {})
        return Coverage(
            tried=given.get("tried", 0),
            possible=given.get("possible", 0),
            steps=[
                StepCoverage(each["step"], each["description"], each["tried"], each["possible"])
                for each in given.get("steps", [])
            ],
            combinations=given.get("combinations", 0),
            skipped=[
                SkippedCheck(each["check"], each["object"], each["reason"], each["runs"])
                for each in given.get("skipped", [])
            ],
            noise=given.get("noise", []),
            unmatched=given.get("unmatched", []),
            variants=[
                VariantCoverage(each["kind"], each["tried"], each["possible"], each["refused"], each["schedules"])
                for each in given.get("variants", [])
            ],
            fields=[FieldCoverage(each["kind"], each["field"], each["outcome"]) for each in given.get("fields", [])],
            service_accounts=given.get("serviceAccounts", []),
            unused_permissions=given.get("unusedPermissions", []),
        )

    @property
    def kept_log(self) -> Path | None:
        """The log of the seed that `keep` names."""
        return _path(self.details.get("keptLog"))

    @property
    def unfired(self) -> list[dict[str, Any]]:
        """The faults and delays of a replayed log that no longer fire."""
        return list(self.details.get("unfired", []))

    def _findings_at(self, level: str) -> list[Finding]:
        return [_finding(each) for each in self.details.get("findings", []) if each["level"] == level]


def _finding(given: dict[str, Any]) -> Finding:
    return Finding(
        **{name: given[name] for name in ("name", "level", "message", "kind", "object", "field", "actor")},
        waivers=given.get("waivers", []),
        also=[_finding(each) for each in given.get("also", [])],
        variant=given.get("variant", ""),
        scenario=given.get("scenario", ""),
        seed=given.get("seed"),
        log=_path(given.get("log")),
    )


def _path(text: str | None) -> Path | None:
    return Path(text) if text else None
