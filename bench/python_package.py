#!/usr/bin/env python3
"""Times the installed Python package beside its peers, and prints the table of doc/performance.md.

Run it with the interpreter that has caliq, pandas, caliper-reader and llnl-thicket. Each
measurement is a new process, and leaves out the imports.
"""

import argparse
import contextlib
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import caliq
from timing import print_heading, print_row

SUMS = "select path, count(), sum(time) group by path"
REGIONS = 2_000_000
Work = Callable[[], object]


def records_by_caliper_reader(path: str) -> Work:
    import caliperreader
    import pandas

    return lambda: pandas.DataFrame(caliperreader.read_caliper_contents(path)[0])


def records_by_caliq(path: str) -> Work:
    import pandas  # noqa: F401

    return lambda: caliq.query("", path).to_pandas()


def thicket_by_thicket(path: str) -> Work:
    import thicket

    return lambda: thicket.Thicket.from_caliperreader(path, disable_tqdm=True)


def thicket_by_caliq(path: str) -> Work:
    import thicket  # noqa: F401

    return lambda: caliq.to_thicket(path)


def sums_by_tool(path: str) -> Work:
    tool = os.path.join(os.path.dirname(sys.executable), "cali-query")
    command = [tool, "-q", f"{SUMS} format csv", path]
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def sums_by_caliq(path: str) -> Work:
    return lambda: list(caliq.query(SUMS, path))


class Empty:
    """The cheapest context manager that Python can express: it is made once, and has no name."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        pass


def regions_by_nothing(_: str) -> Work:
    def work(empty: Empty = Empty()) -> None:  # noqa: B008
        for _ in range(REGIONS):
            with empty:
                pass

    return work


def regions_by_caliq(_: str) -> Work:
    def work() -> None:
        for _ in range(REGIONS):
            with caliq.region("name"):
                pass

    return work


def decorated_by_caliq(_: str) -> Work:
    @caliq.region
    def function() -> None:
        pass

    def work() -> None:
        for _ in range(REGIONS):
            function()

    return work


def iterations_by_caliq(_: str) -> Work:
    def work() -> None:
        for _ in caliq.loop("name", range(REGIONS)):
            pass

    return work


def measure_here(name: str, path: str) -> None:
    with contextlib.redirect_stdout(sys.stderr):
        work = globals()[name](path)
        start = time.perf_counter()
        result = work()  # noqa: F841 - freeing it is not part of the work
        seconds = time.perf_counter() - start
    print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000, flush=True)
    os._exit(0)


def measure(prepare: Callable[[str], Work], path: str) -> tuple[float, float]:
    """The median seconds of up to five runs, and the process's peak megabytes."""
    environment = {**os.environ, "CALI_CONFIG": f"runtime-report(output={os.devnull})"}
    if not prepare.__name__.startswith(("regions", "decorated", "iterations")):
        del environment["CALI_CONFIG"]
    command = [sys.executable, __file__, "--one", prepare.__name__, path]
    runs: list[list[float]] = []
    deadline = time.monotonic() + 3
    while not runs or (len(runs) < 5 and time.monotonic() < deadline):
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stderr)
        runs.append([float(word) for word in done.stdout.split()])
    return statistics.median(run[0] for run in runs), max(run[1] for run in runs)


def race(name: str, peer: Any, ours: Any, path: str, shows_memory: bool = False) -> None:
    def shown(seconds: float, megabytes: float) -> str:
        text = f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
        return text + f", {megabytes:,.0f} MB" * shows_memory

    theirs, own = measure(peer, path), measure(ours, path)
    ratio = theirs[0] / own[0]
    print_row(name, shown(*theirs), shown(*own), f"{ratio:,.{1 if ratio < 10 else 0}f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trace", help="a text trace, to load into pandas")
    parser.add_argument("--profiles", help="a directory of text profiles, to load into Thicket")
    parser.add_argument("--sums", nargs="*", default=[], help="inputs to sum by path")
    parser.add_argument("--regions", action="store_true", help="time the annotations")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        measure_here(*arguments.one)

    print_heading("Python", "Work", "Peer", "caliq", "Ratio")
    if arguments.trace:
        name = "Every record into a DataFrame"
        race(name, records_by_caliper_reader, records_by_caliq, arguments.trace, shows_memory=True)
    if arguments.profiles:
        race("Runs into a Thicket", thicket_by_thicket, thicket_by_caliq, arguments.profiles)
    for path in arguments.sums:
        race(f"Sums by path over {os.path.basename(path)}", sums_by_tool, sums_by_caliq, path)
    if arguments.regions:
        empty = measure(regions_by_nothing, "")[0] / REGIONS * 1e9
        for name, prepare in [
            ("A `with` block", regions_by_caliq),
            ("A call of a decorated function", decorated_by_caliq),
            ("An iteration of a loop", iterations_by_caliq),
        ]:
            own = measure(prepare, "")[0] / REGIONS * 1e9
            print_row(name, f"{empty:.0f} ns", f"{own:.0f} ns", f"{empty / own:.1f}x")


if __name__ == "__main__":
    main()
