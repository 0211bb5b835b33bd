#!/usr/bin/env python3
"""Time the trace-event reader, the timeline and the flame graph. doc/performance.md has results."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import workloads
from timing import Command, existing_path, measure, output_of, print_heading, print_row, race

BY_PATH = "select sum(time) group by path format "


def write_perfflow(timeline: Path, path: Path) -> None:
    """The timeline's visits as PerfFlowAspect writes them: with dates, a source file and blanks."""
    with timeline.open() as lines, path.open("w") as out:
        out.write("[\n")
        for line in lines:
            if not line.startswith('{"ph":"X"'):
                continue
            name, start, duration = (member.split(":")[1] for member in line[:-3].split(",")[3:])
            out.write(
                f'{{"name": {name}, "cat": "/usr/src/app/solver.cpp", "pid": 4711, "tid": 4711, '
                f'"ts": {17 * 10**14 + int(start.replace(".", ""))}.0, "ph": "X", '
                f'"dur": {int(duration.replace(".", ""))}.0}},\n'
            )
        out.write("{}]\n")


def read(query: Path, simdjson: Path | None, trace: Path) -> None:
    print_heading("Reading trace events, on one thread", "File", "Size", "simdjson", "caliq")
    timeline, perfflow, line = Path("run.trace.json"), Path("run.pfw"), Path("line.json")
    output_of([query, trace, "-o", timeline])
    write_perfflow(timeline, perfflow)
    with perfflow.open() as lines, line.open("w") as out:
        out.writelines(text.rstrip() for text in lines)
    os.sync()
    for name, path in [
        ("A timeline", timeline),
        ("PerfFlowAspect", perfflow),
        ("On one line", line),
    ]:
        megabytes = path.stat().st_size / 1e6
        peer = f"{float(output_of([simdjson, path])):,.0f} MB/s" if simdjson else ""
        own = measure([query, "--threads=1", "-q", BY_PATH + "tree", path])
        print_row(name, f"{megabytes:,.0f} MB", peer, f"{megabytes / own.seconds:,.0f} MB/s")


def export(query: Path, script: Path | None, trace: Path) -> None:
    print_heading("A timeline", "Records", "cali2traceevent", "caliq", "Ratio")
    short = Path("short.cali")
    workloads.write_trace(short, 500_000)
    peer: Command | None = ["python3", script, short, "peer.json"] if script else None
    Path("peer.json").symlink_to(os.devnull)  # the script knows its output by the suffix
    race("500,000", [query, "-q", "format trace", short], peer)
    race("The whole trace", [query, "-q", "format trace", trace], None)
    race("The same, to a file", [query, trace, "-o", "own.trace.json"], None)


def draw(query: Path, trace: Path) -> None:
    print_heading("A flame graph", "Input", "As a tree", "As a flame graph", "Ratio")
    regions, profile = Path("regions.cali"), Path("profile.cali")
    workloads.write_distinct_regions(regions, 200_000)
    workloads.write_profile(profile, 0)
    for name, path in [
        ("The trace", trace),
        ("200,000 regions", regions),
        ("One profile", profile),
    ]:
        race(
            name, [query, "-q", BY_PATH + "flamegraph", path], [query, "-q", BY_PATH + "tree", path]
        )


def main() -> None:
    parts = ["read", "export", "draw"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=existing_path, help="the directory of caliq's programs")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--script", type=existing_path, help="Caliper's cali2traceevent.py")
    parser.add_argument("--simdjson", type=existing_path, help="the program simdjson_rate")
    parser.add_argument(
        "--trace", type=existing_path, help="a text trace to use, not a generated one"
    )
    options = parser.parse_args()
    query, trace = options.bin / "cali-query", Path("trace.cali")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        if options.trace:
            shutil.copyfile(options.trace, trace)
        else:
            workloads.write_trace(trace, 2_500_000)
        if "read" in options.only:
            read(query, options.simdjson, trace)
        if "export" in options.only:
            export(query, options.script, trace)
        if "draw" in options.only:
            draw(query, trace)


if __name__ == "__main__":
    main()
