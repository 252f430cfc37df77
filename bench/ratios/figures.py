"""What a measurement gives, and what it needs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

RECKON = "bazel-bin/cli/reckon"
DEPLOYMENT = Path("bench/deployment.json")


@dataclass(frozen=True)
class Setup:
    scratch: Path
    # Multiplies lengths of time and of history. Targets are set for 1.
    scale: float
    repetitions: int


@dataclass(frozen=True)
class Target:
    side: Literal["≥", "≤"]
    bound: float


@dataclass(frozen=True)
class Figure:
    """One amount beside another in the same unit."""

    work: str
    unit: str
    ours: float
    peer_name: str
    peer: float
    target: Target | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.peer

    @property
    def margin(self) -> float | None:
        """How many times better than its target the ratio is."""
        if self.target is None:
            return None
        margin = self.ratio / self.target.bound
        return margin if self.target.side == "≥" else 1 / margin


def at_least(bound: float) -> Target:
    return Target("≥", bound)


def at_most(bound: float) -> Target:
    return Target("≤", bound)


def require(holds: bool, complaint: str) -> None:
    """A measurement of work that was not done is no measurement."""
    if not holds:
        raise SystemExit(f"tools/bench: {complaint}")
