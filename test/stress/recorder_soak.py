#!/usr/bin/env python3
"""Runs the recorder for long with threads, forks and flushes, then kills it at random moments."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

PAUSE_MS = 100
VISITS = 300
# Each of two lasting threads starts two more, annotates, forks and flushes, in every round.
ROUND = f"2{{ {VISITS}[ +outer inner -outer ] }} loop=steps:{VISITS}[ own ] fork[ child ] flush"
PER_ROUND = {"outer": 4 * VISITS, "inner": 4 * VISITS, "own": 2 * VISITS, "child": 2}
CHANNELS = {
    "compact": ("event-trace(outdir=compact)", "region.count"),
    "text": ("event-trace(outdir=text,output.format=cali)", "region.count"),
    "profile": ("spot(outdir=profile)", "sum#sum#rc.count"),
}
CONFIG = ",".join(recipe for recipe, _ in CHANNELS.values())
MOST_GROWTH_KB = 2000


def start(programs: Path, directory: Path, words: str) -> "subprocess.Popen[bytes]":
    command = [str(programs / "annotate"), f"config={CONFIG}", "start", *words.split()]
    return subprocess.Popen(command, cwd=directory, start_new_session=True)


def visits(programs: Path, inputs: Path, metric: str, *flags: str) -> Counter[str]:
    """By region. Exits if the files cannot be read."""
    query = f"let name=leaf() select name, sum({metric}) as n where {metric} format jsonl"
    answer = subprocess.run(
        [programs / "cali-query", *flags, "-q", query, inputs], capture_output=True, check=False
    )
    if answer.returncode != 0:
        sys.exit(answer.stderr.decode())
    rows = map(json.loads, answer.stdout.splitlines())
    return Counter({row["name"]: row["n"] for row in rows if row.get("name") in PER_ROUND})


def resident_kb(process: int) -> int:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") // 1000


def soak(programs: Path, directory: Path, seconds: float, checks_memory: bool) -> None:
    rounds = int(seconds * 1000 / PAUSE_MS)
    process = start(programs, directory, f"2{{ {rounds}[ {ROUND} sleep={PAUSE_MS} ] }} flush")
    samples = []
    while process.poll() is None:
        samples.append(resident_kb(process.pid))
        time.sleep(PAUSE_MS / 1000)
    if process.returncode != 0:
        sys.exit(f"the program ended with status {process.returncode}")
    expected = Counter({name: count * rounds for name, count in PER_ROUND.items()})
    for channel, (_, metric) in CHANNELS.items():
        found = visits(programs, directory / channel, metric, "--strict")
        if found != expected:
            sys.exit(f"{channel}: expected {expected}, found {found}")
    third = len(samples) // 3
    early, late = max(samples[:third]), max(samples[-third:])
    print(f"{expected.total()} visits in each channel; {early} kB early, {late} kB late")
    if checks_memory and late > early + MOST_GROWTH_KB:
        sys.exit("memory grew")


def kill(programs: Path, directory: Path, delay: float) -> int:
    """Gives the number of visits that the files hold."""
    process = start(programs, directory, f"2{{ 1000000[ {ROUND} 20000[ own ] ] }}")
    time.sleep(delay)
    os.killpg(process.pid, 9)
    process.wait()
    return sum(
        visits(programs, directory / channel, metric).total()
        for channel, (_, metric) in CHANNELS.items()
        if any(directory.glob(f"{channel}/*.cali"))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=Path, help="the folder with annotate and cali-query")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--kills", type=int, default=200)
    options = parser.parse_args()
    programs = options.bin.resolve()
    if options.seconds > 0:
        with tempfile.TemporaryDirectory() as directory:
            # Buffers take a few seconds to reach their size.
            soak(programs, Path(directory), options.seconds, options.seconds >= 30)
    chance = random.Random(1)
    kept = 0
    for _ in range(options.kills):
        with tempfile.TemporaryDirectory() as directory:
            kept += kill(programs, Path(directory), chance.uniform(0, 0.5) ** 2)
    print(f"{options.kills} kills left readable files, with {kept} visits")
    if options.kills > 0 and kept == 0:
        sys.exit("no kill came after the first flush")


if __name__ == "__main__":
    main()
