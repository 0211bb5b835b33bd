#!/usr/bin/env python3
"""Asks seeded random queries in ways that must agree: of text, compact and joined files, on one
thread and several, and optionally of mpi-caliquery and of Caliper."""

import argparse
import json
import math
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from random_calql import any_query, shared_query, write_run

NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")
# The last has several chunks, so it is asked seldom.
RECORDS_BY_SET = [[40], [30, 5, 1], [200, 100, 300], [1500, 700], [30_000, 100]]
SET_WEIGHTS = [2, 10, 10, 7, 1]


def ask(command: list[str], directory: Path) -> str:
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    messages = re.sub(r"(?m)^[a-z-]+: ", "", result.stderr)
    return f"{result.stdout}\n{messages}" if result.returncode == 0 else f"error: {messages}"


def agree_but_for_rounding(first: str, second: str) -> bool:
    """Sums of squares and quotients depend on where the input was cut into chunks."""
    if first == second:
        return True
    a, b = (NUMBER.split(" ".join(text.split())) for text in (first, second))
    return a[::2] == b[::2] and all(
        x == y or ("." in x + y and math.isclose(float(x), float(y), rel_tol=1e-9, abs_tol=2e-6))
        for x, y in zip(a[1::2], b[1::2], strict=True)
    )


def sorted_rows(answer: str) -> str:
    """Without order, and with the six decimals that Caliper prints."""
    rows = json.JSONDecoder().raw_decode(answer)[0]
    spelled = [
        [(key, value if isinstance(value, str) else f"{value:.6f}") for key, value in row.items()]
        for row in rows
    ]
    return "\n".join(sorted(str(sorted(row)) for row in spelled))


def write_set(root: Path, sizes: list[int], chance: Random, program: str) -> list[str]:
    """The same runs in the folders text, compact and joined."""
    names = [f"{number}.cali" for number in range(len(sizes))]
    for folder in ("text", "compact", "joined"):
        (root / folder).mkdir(parents=True)
    with (root / "joined/all.cali").open("wb") as joined:
        for number, (name, records) in enumerate(zip(names, sizes, strict=True)):
            write_run(root / "text" / name, chance, records)
            convert = [program, "--compact", name, "-o", f"../compact/{name}"]
            subprocess.run(convert, cwd=root / "text", check=True)
            joined.write((root / ("compact" if number % 2 else "text") / name).read_bytes())
    return names


def compare(options: argparse.Namespace, number: int, root: Path, names: list[str]) -> Counter[str]:
    """Gives the comparisons made. Prints those that fail, and counts them as "mismatch"."""
    chance = Random(f"query {options.seed} {number}")
    is_shared = chance.random() < 0.3
    query = shared_query(chance) if is_shared else any_query(chance)
    arguments = ["-q", query, *names]
    reference = ask([options.program, "--threads", "1", *arguments], root / "text")
    verdicts = {
        "valid": not reference.startswith("error"),
        "threads": reference == ask([options.program, "--threads", "3", *arguments], root / "text"),
    }
    others = {"compact": ([options.program, *arguments], "compact")}
    if "file" not in query:
        others["joined"] = ([options.program, "-q", query, "all.cali"], "joined")
    if options.mpi and number % options.mpi_every == 0:
        others["mpi"] = (
            [*shlex.split(options.mpi), *arguments],
            chance.choice(["text", "compact"]),
        )
    for way, (command, folder) in others.items():
        verdicts[way] = agree_but_for_rounding(reference, ask(command, root / folder))
    if options.caliper and is_shared:
        theirs = ask([options.caliper, *arguments], root / "text")
        verdicts["caliper"] = agree_but_for_rounding(sorted_rows(reference), sorted_rows(theirs))
    failed = [way for way, holds in verdicts.items() if not holds]
    if failed:
        print(f"query {number}, set {root.name}: not {' or '.join(failed)}: {query}", flush=True)
    return Counter([*verdicts, *["mismatch"] * len(failed)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: str(Path(path).resolve()), help="cali-query")
    parser.add_argument("count", type=int)
    parser.add_argument("--caliper", help="the absolute path of Caliper's cali-query")
    parser.add_argument("--mpi", help="a command, such as 'mpirun -n 3 /path/to/mpi-caliquery'")
    parser.add_argument("--mpi-every", type=int, default=1, metavar="N", help="for every Nth query")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder in which the inputs stay")
    options = parser.parse_args()
    chance = Random(options.seed)
    made: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        roots = [(options.keep or Path(temporary)) / str(n) for n in range(len(RECORDS_BY_SET))]
        sets = [
            (root, write_set(root, sizes, chance, options.program))
            for root, sizes in zip(roots, RECORDS_BY_SET, strict=True)
        ]
        for number in range(options.count):
            made += compare(options, number, *chance.choices(sets, SET_WEIGHTS)[0])
    print(", ".join(f"{way}: {count}" for way, count in sorted(made.items())))
    sys.exit(1 if made["mismatch"] else 0)


if __name__ == "__main__":
    main()
