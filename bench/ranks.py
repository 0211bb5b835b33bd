#!/usr/bin/env python3
"""Time mpi-caliquery and the recording of MPI calls beside Caliper. doc/performance.md has results.

caliq and Caliper are installation prefixes, built with the MPI whose mpirun and mpicxx are on PATH.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import workloads
from programs import build, library_of
from timing import Command, existing_path, output_of, print_heading, print_row
from workloads import BY_PATH, DURATION

RUNS = 9
RECIPES = [
    "",
    "runtime-report(profile.mpi,output=/dev/null)",
    "runtime-report(mpi.message.count,mpi.message.size,output=/dev/null)",
    "event-trace(trace.mpi,output=trace.cali)",
]


def working_time(prefix: Path, ranks: int, arguments: Command, is_caliq: bool) -> float:
    """In milliseconds, by the tool's own profile, which leaves out the start and end of MPI."""
    times = []
    for _ in range(RUNS if is_caliq else 3):
        command: Command = ["mpirun", "-n", str(ranks), prefix / "bin/mpi-caliquery", *arguments]
        report = subprocess.run(
            [*command, "-P", "runtime-report", *(["--threads=1"] if is_caliq else [])],
            check=True,
            capture_output=True,
            text=True,
        ).stderr
        phases = (
            "Processing|Writing"
            if is_caliq
            else "process_my_input|aggregate_over_mpi|format_output"
        )
        rows = re.findall(rf"^ *(?:{phases}) +(\S+) +(\S+) +(\S+)", report, re.MULTILINE)
        times.append(sum(float(row[0 if is_caliq else 2]) for row in rows))
    return statistics.median(times) * 1000


def query(caliq: Path, caliper: Path | None, trace: Path) -> None:
    """Caliper's tool reads one file on each rank, named after it."""
    print_heading(
        "Sums by path, one thread a rank",
        "Input",
        "1 rank",
        "2 ranks",
        "Gain",
        "Caliper, 2 ranks",
        "Ratio",
    )
    Path("traces").mkdir()
    for rank in range(2):
        os.link(trace, f"traces/{rank}.cali")
    output_of([caliq / "bin/cali-query", "--compact", "-o", "long.cali", *[trace] * 10])
    os.sync()
    for name, path in [
        ("A trace for each rank", "traces"),
        ("One text trace, shared", str(trace)),
        ("Ten in one compact file", "long.cali"),
    ]:
        one, two = (working_time(caliq, ranks, ["-q", BY_PATH, path], True) for ranks in (1, 2))
        cells = [f"{one:.1f} ms", f"{two:.1f} ms", f"{one / two:.2f}x"]
        if caliper and path == "traces":
            theirs = working_time(caliper, 2, ["-q", BY_PATH, path], False)
            cells += [f"{theirs:,.0f} ms", f"{theirs / two:.0f}x"]
        print_row(name, *[*cells, "", ""][:5])


def messages(caliq: Path, trace: Path) -> None:
    """By tracing mpi-caliquery with the recorder."""
    print_heading("What one rank sends up", "Query", "Rows", "Bytes")
    recorder = f"LD_PRELOAD={library_of(caliq)}"
    config = "CALI_CONFIG=event-trace(trace.mpi.messages,output=sent%mpi.rank%.cali)"
    for name, calql in [
        ("A total", f"select sum({DURATION})"),
        ("Sums by path", BY_PATH.removesuffix("format tree")),
        ("Four statistics by path", "select path,min(time),max(time),avg(time),variance(time)"),
        ("The ten longest records", f"select path,{DURATION} order by {DURATION} desc limit 10"),
        ("A median by path", f"select path,median({DURATION})"),
    ]:
        tool: Command = [caliq / "bin/mpi-caliquery", "-q", calql, "-e", trace, trace]
        rows = output_of(["mpirun", "-n", "2", "env", recorder, config, *tool]).count(b"\n")
        sent = 'select sum(mpi.msg.size) where mpi.send.count format format("%sum#mpi.msg.size%")'
        size = int(output_of([caliq / "bin/cali-query", "-q", sent, "sent1.cali"]))
        print_row(name, f"{rows:,}", f"{size:,}")


def calls(caliq: Path, caliper: Path | None) -> None:
    print_heading("Added to one MPI call", "Recipe", "Caliper", "caliq", "Ratio")

    def added(prefix: Path) -> list[float]:
        build(prefix, "mpi_calls.cpp", Path("calls"))
        bare, *rest = (
            min(
                float(output_of(["env", f"CALI_CONFIG={recipe}", "mpirun", "-n", "1", "./calls"]))
                for _ in range(3)
            )
            for recipe in RECIPES
        )
        return [time - bare for time in rest]

    own = added(caliq)
    theirs = added(caliper) if caliper else None
    for index, recipe in enumerate(RECIPES[1:]):
        name = "`" + re.sub(r",output=[^)]*", "", recipe) + "`"
        peer = (
            (f"{theirs[index]:,.0f} ns", f"{theirs[index] / own[index]:.1f}x")
            if theirs
            else ("", "")
        )
        print_row(name, peer[0], f"{own[index]:.0f} ns", peer[1])


def main() -> None:
    parts = ["query", "messages", "calls"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("caliq", type=existing_path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--caliper", type=existing_path)
    parser.add_argument(
        "--trace", type=existing_path, help="a text trace to use, not a generated one"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        trace = Path("trace.cali")
        if options.trace:
            shutil.copyfile(options.trace, trace)
        else:
            workloads.write_trace(trace, 2_500_000)
        if "query" in options.only:
            query(options.caliq, options.caliper, trace)
        if "messages" in options.only:
            messages(options.caliq, trace)
        if "calls" in options.only:
            calls(options.caliq, options.caliper)


if __name__ == "__main__":
    main()
