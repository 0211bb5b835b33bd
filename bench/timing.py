"""Times whole processes, and prints the results as Markdown tables."""

import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

LIMIT_SECONDS = 15
BUDGET_SECONDS = 0.3
MOST_RUNS = 31


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float

    @property
    def gave_up(self) -> bool:
        return self.seconds >= LIMIT_SECONDS

    def __str__(self) -> str:
        if self.gave_up:
            return f"over {LIMIT_SECONDS} s"
        memory = f", {self.megabytes:,.0f} MB" if self.megabytes >= 100 else ""
        if self.seconds >= 1:
            return f"{self.seconds:.2f} s{memory}"
        return f"{self.seconds * 1000:.{1 if self.seconds < 0.1 else 0}f} ms{memory}"


def run_once(command: Command, environment: Mapping[str, str]) -> Measurement:
    """With the output discarded. A command that fails ends the benchmark."""
    words = [os.fspath(word) for word in command]
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    process = os.posix_spawnp(words[0], words, environment, file_actions=discard)
    signal.signal(signal.SIGALRM, lambda *_: os.kill(process, signal.SIGKILL))
    signal.alarm(LIMIT_SECONDS)
    _, status, usage = os.wait4(process, 0)
    measurement = Measurement(time.perf_counter() - start, usage.ru_maxrss / 1000)
    signal.alarm(0)
    if status != 0 and not measurement.gave_up:
        sys.exit(f"failed: {' '.join(words[:5])}")
    return measurement


def measure(
    command: Command, environment: Mapping[str, str] = os.environ, budget: float = BUDGET_SECONDS
) -> Measurement:
    """The median of as many runs as fit the budget."""
    environment = dict(environment)
    runs = [run_once(command, environment)]
    while sum(run.seconds for run in runs) < budget and len(runs) < MOST_RUNS:
        runs.append(run_once(command, environment))
    return Measurement(
        statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs)
    )


def existing_path(text: str) -> Path:
    """For an argument of a script that changes its directory."""
    return Path(text).resolve(strict=True)


def output_of(command: Command) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row("---", *["---:"] * (len(columns) - 1))


def race(name: str, ours: Command, peer: Command | None, budget: float = BUDGET_SECONDS) -> None:
    """A row with the peer's time, ours, and their ratio."""
    os.sync()  # an input that was just made would be written out during the runs
    theirs = measure(peer, budget=budget) if peer else None
    own = measure(ours, budget=budget)
    if theirs is None:
        print_row(name, "", own, "")
        return
    ratio = theirs.seconds / own.seconds
    bound = "over " if theirs.gave_up else ""
    print_row(name, theirs, own, f"{bound}{ratio:.{1 if ratio < 10 else 0}f}x")
