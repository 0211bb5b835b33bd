#!/usr/bin/env python3
"""Times how much each recipe slows LULESH, and prints the table of doc/performance.md.

The arguments are three builds of LULESH with Caliper annotations. Its small size has many short
regions. The runs take turns, so that a change in the machine's speed meets all of them.
"""

import argparse
import shlex
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SIZE = ["-q", "-s", "10", "-r", "1000"]
# What a row is called, and its configuration for Caliper and for caliq.
RECIPES = {
    "nothing configured": ("", ""),
    "`runtime-report`": ("runtime-report(output=report.txt)",) * 2,
    "`spot`": ("spot", "spot"),
    "`event-trace`": ("event-trace", "event-trace"),
    "`event-trace`, as text": ("event-trace", "event-trace(output.format=cali)"),
}


def milliseconds(command: list[str], config: str) -> float:
    """Of the whole process, with its files written to a new directory."""
    with tempfile.TemporaryDirectory() as directory:
        start = time.perf_counter()
        subprocess.run([*command, *(["-P", config] if config else [])], cwd=directory, check=True)
        elapsed = time.perf_counter() - start
        if config and not any(Path(directory).iterdir()):
            raise SystemExit(f"{shlex.join(command)} wrote nothing for {config}")
    return elapsed * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bare", type=Path, help="compiled with -DCALI_DISABLE")
    parser.add_argument("caliq", type=Path)
    parser.add_argument("caliper", type=Path)
    parser.add_argument("--launcher", default="", help="such as 'mpirun -n 8'")
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    bare, ours, peer = (
        [*shlex.split(arguments.launcher), str(program.resolve()), *SIZE]
        for program in (arguments.bare, arguments.caliq, arguments.caliper)
    )

    runs = [(bare, "")] + [
        run for configs in RECIPES.values() for run in zip((peer, ours), configs, strict=True)
    ]
    rounds = [[milliseconds(*run) for run in runs] for _ in range(arguments.rounds)]
    base, *others = map(statistics.median, zip(*rounds, strict=True))

    print(f"Without annotations: {base:,.0f} ms\n")
    print("| Added by | Caliper | caliq | Ratio |\n| --- | ---: | ---: | ---: |")
    for title, theirs, own in zip(RECIPES, others[::2], others[1::2], strict=True):
        cells = [f"{one - base:,.0f} ms, {one / base - 1:.1%}" for one in (theirs, own)]
        ratio = f"{(theirs - base) / (own - base):.1f}x" if own > base else ""
        print(f"| {title} | {cells[0]} | {cells[1]} | {ratio} |")


if __name__ == "__main__":
    main()
