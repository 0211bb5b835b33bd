#!/usr/bin/env python3
"""Times queries where nearly every record has a context of its own, and where nesting is deep."""

import argparse
import multiprocessing
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import workloads
from timing import print_heading, race

SUM = f"sum({workloads.DURATION})"
WIDE = {
    "sums by path": f"select {SUM} group by path format tree",
    "one region in eight as JSON": "where region=kernel3 format json",
    "every record as JSON": "format json",
    "rewritten as text": "format cali",
}
DEEP = {
    "a tree": f"select {SUM},inclusive_{SUM} group by path format tree",
    "a filter on the path": "select count() where path>descend0/descend1 format table",
    "a table sorted by region": f"select region,{workloads.DURATION} order by region format table",
}
# Caliper has no such filter, and takes over 25 s for such a table.
WITHOUT_PEER = list(DEEP.values())[1:]
# A virtual machine is slow to give the first run or two their memory.
BUDGET_SECONDS = 2


def write_apart(write: Callable[[], None]) -> None:
    """In a child, since this process's peak memory would count for every later command."""
    child = multiprocessing.get_context("fork").Process(target=write)
    child.start()
    child.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with caliq's cali-query")
    parser.add_argument("--caliper", type=Path, help="the same for Caliper")
    options = parser.parse_args()

    def run(title: str, queries: dict[str, str], path: Path) -> None:
        for name, query in queries.items():
            arguments = ["-q", query, str(path)]
            has_peer = options.caliper and query not in WITHOUT_PEER
            peer = [options.caliper / "cali-query", *arguments] if has_peer else None
            race(f"{title}: {name}", [options.bin / "cali-query", *arguments], peer, BUDGET_SECONDS)

    print_heading("Many contexts, and deep ones", "Work", "Caliper", "caliq", "Ratio")
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "input.cali"
        for title, as_references in (("Own references", True), ("Own nodes", False)):
            write_apart(
                partial(workloads.write_own_contexts, path, 10**6, as_references=as_references)
            )
            run(title, WIDE, path)
        workloads.write_deep_chain(path, 10_000)
        run("Deep", DEEP, path)


if __name__ == "__main__":
    main()
