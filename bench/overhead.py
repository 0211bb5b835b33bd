#!/usr/bin/env python3
"""Times the recorder beside Caliper, and prints the table of doc/performance.md.

Each argument is an installation prefix. regions.cpp is compiled against both shared libraries;
with --fortran, regions.f90 is.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from programs import build

RUNS = 3
MODES = {
    "nothing configured": "",
    "`runtime-report`": "runtime-report(output=report.txt)",
    "`event-trace`": "event-trace(output=trace.cali)",
}
# What a row is called, the kind of loop, and its threads.
LOOPS = [
    ("literal names", "literal", 1),
    ("two threads", "literal", 2),
    ("names built at run time", "built", 1),
    ("64 built names in random order", "shuffled", 1),
    ("loop iterations", "loop", 1),
]
FORTRAN_LOOPS = [
    ("literal names", "literal", 1),
    ("names padded to 64", "padded", 1),
    ("`ScopeAnnotation`", "scope", 1),
]


@dataclass(frozen=True)
class Run:
    seconds: float
    nanoseconds_in_loop: float
    megabytes: float


def run(program: Path, config: str, kind: str, regions: int, threads: int = 1) -> Run:
    """In a directory of its own, so that no run pays for removing another's output."""
    with tempfile.TemporaryDirectory(dir=program.parent) as directory:
        start = time.perf_counter()
        output = subprocess.run(
            [program, kind, str(regions), str(threads)],
            cwd=directory,
            env={**os.environ, "CALI_CONFIG": config},
            check=True,
            stdout=subprocess.PIPE,
        ).stdout
        seconds = time.perf_counter() - start
    in_loop, kilobytes = map(float, output.split())
    return Run(seconds, in_loop, kilobytes / 1000)


def cost(program: Path, config: str, kind: str, regions: int, threads: int) -> float:
    """For a trace, of the whole process: Caliper writes its file at exit."""
    runs = [run(program, config, kind, regions, threads) for _ in range(RUNS)]
    if config.startswith("event-trace"):
        return statistics.median(one.seconds for one in runs) * 1e9 / regions
    return statistics.median(one.nanoseconds_in_loop for one in runs)


def milliseconds_of_empty_run(program: Path, config: str) -> float:
    return statistics.median(run(program, config, "literal", 4).seconds for _ in range(41)) * 1e3


def print_costs(ours: Path, peer: Path, loops: list[tuple[str, str, int]]) -> None:
    print("| One region | Caliper | caliq | Ratio |\n| --- | ---: | ---: | ---: |")
    for mode, config in MODES.items():
        for title, kind, threads in loops:
            theirs = cost(peer, config, kind, 300_000, threads)
            own = cost(ours, config, kind, 5_000_000, threads)
            row = f"{theirs:,.0f} ns | {own:.1f} ns | {theirs / own:.1f}x"
            print(f"| {mode}, {title} | {row} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("caliq", type=Path)
    parser.add_argument("caliper", type=Path)
    parser.add_argument("--fortran", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        source = "regions.f90" if arguments.fortran else "regions.cpp"
        ours = build(arguments.caliq, source, directory / "ours")
        peer = build(arguments.caliper, source, directory / "peer")
        if arguments.fortran:
            return print_costs(ours, peer, FORTRAN_LOOPS)
        bare = build(
            arguments.caliq, source, directory / "bare", "-DCALI_DISABLE", "-Wl,--as-needed"
        )

        print(f"Two clock reads: {cost(ours, '', 'clock', 4_000_000, 1):.1f} ns\n")
        print_costs(ours, peer, LOOPS)

        base = milliseconds_of_empty_run(bare, "")
        print("\n| Added by start and exit | Caliper | caliq |\n| --- | ---: | ---: |")
        for mode, config in MODES.items():
            added = [milliseconds_of_empty_run(one, config) - base for one in (peer, ours)]
            print(f"| {mode} | {added[0]:.1f} ms | {added[1]:.1f} ms |")

        idle = run(bare, "", "literal", 4).megabytes
        print("\n| Memory added by a trace of | caliq |\n| --- | ---: |")
        for regions in (1_000_000, 30_000_000):
            used = run(ours, MODES["`event-trace`"], "loop", regions).megabytes
            print(f"| {regions:,} iterations | {used - idle:.1f} MB |")


if __name__ == "__main__":
    main()
