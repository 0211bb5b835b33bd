"""What is timed, and what it is held against."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from timing import LIMIT_SECONDS

from survey.inputs import Inputs

SIZES = {"small": 0.01, "usual": 1.0, "large": 10.0}


@dataclass(frozen=True)
class Setting:
    """Installation prefixes, the duckdb program, and a Python that has the package."""

    caliq: Path
    caliper: Path | None
    duckdb: Path | None
    python: Path | None
    inputs: Inputs
    scratch: Path


@dataclass(frozen=True)
class Timing:
    """In seconds. The limit is the start of a process, plus reading the bytes or the clock."""

    own: float
    peer: float | None
    limit: float
    goal: float = 10  # times as fast as the peer

    @property
    def speedup(self) -> float | None:
        return self.peer / self.own if self.peer else None

    @property
    def peer_gave_up(self) -> bool:
        return self.peer is not None and self.peer >= LIMIT_SECONDS


@dataclass(frozen=True)
class Case:
    interface: str
    name: str
    time: Callable[[float], Timing]  # for a scale

    def __str__(self) -> str:
        return f"{self.interface}: {self.name}"
