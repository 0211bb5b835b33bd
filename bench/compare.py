#!/usr/bin/env python3
"""Time cali-query and cali-stat beside their peers. doc/performance.md has the method."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import workloads
from timing import Command, existing_path, output_of, print_heading, print_row, race
from workloads import BY_PATH, DURATION, PROFILE_METRIC

AVERAGE = f"select avg({PROFILE_METRIC}) group by path format tree"
STATISTICS = "min({0}),max({0}),avg({0}),variance({0})"
MANY_RUNS = 16_000


class Bench:
    """Makes each input in the current directory when it is first needed."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.query: Path = options.bin / "cali-query"

    @cached_property
    def trace(self) -> Path:
        path = Path("trace.cali")
        if self.options.trace:
            shutil.copyfile(self.options.trace, path)
        else:
            workloads.write_trace(path, 2_500_000)
        return path

    @cached_property
    def profiles(self) -> list[Path]:
        if self.options.profiles:
            return sorted(self.options.profiles.glob("*.cali"))
        paths = [Path(f"profile{run}.cali") for run in range(800)]
        for run, path in enumerate(paths):
            workloads.write_profile(path, run)
        return paths

    @cached_property
    def many_profiles(self) -> list[Path]:
        paths = [Path(f"run{run}.cali") for run in range(MANY_RUNS)]
        for run, path in enumerate(paths):
            shutil.copyfile(self.profiles[run % len(self.profiles)], path)
        return paths

    @cached_property
    def compact_trace(self) -> Path:
        return self.pack("compact.cali", [self.trace])

    def pack(self, name: str, inputs: list[Path]) -> Path:
        output_of([self.query, "--compact", "-o", name, *inputs])
        return Path(name)

    def parquet(self, name: str, copies: int) -> Path:
        """The trace's records, as zstd Parquet version 2."""
        if not Path("records.json").exists():
            output_of([self.query, "-q", "format json(split)", "-o", "records.json", self.trace])
        statements = [
            "create table one as from read_json('records.json', sample_size=-1)",
            "create table copies as from one limit 0",
            *["insert into copies from one"] * copies,
            f"copy copies to '{name}' (compression zstd, parquet_version v2)",
        ]
        output_of([self.options.duckdb, "-c", ";".join(statements)])
        return Path(name)

    def caliper(self, arguments: Command, tool: str = "cali-query") -> Command | None:
        return [self.options.caliper / tool, *arguments] if self.options.caliper else None

    def against_caliper(self, name: str, arguments: Command, tool: str = "cali-query") -> None:
        race(name, [self.options.bin / tool, *arguments], self.caliper(arguments, tool))

    def trace_work(self, trace: Path, region: str, key: str) -> None:
        by_path: Command = ["-q", BY_PATH, trace]
        self.against_caliper("Sums by path, as a tree", by_path)
        race("The same on one thread", [self.query, "--threads=1", *by_path], self.caliper(by_path))
        filtered = f"select {key},sum({DURATION}) where region={region} group by {key} format table"
        self.against_caliper("One region, grouped by a value", ["-q", filtered, trace])
        scaled = (
            f"let t=scale({DURATION},1e-9) select *,{STATISTICS.format('t')} "
            f"group by path,{key} format json"
        )
        self.against_caliper("LET, then four statistics, as JSON", ["-q", scaled, trace])
        computed = BY_PATH.replace(f"({DURATION})", f"({DURATION} / 1000 + 1)")
        computed += f" where region={region} or {DURATION} > 100"
        race(
            "Sums with OR and arithmetic, beside plain sums",
            [self.query, "-q", computed, trace],
            self.caliper(by_path),
        )
        self.against_caliper("Every record as JSON", ["-j", trace])
        self.against_caliper("Every record as a sorted table", ["-t", "-S", DURATION, trace])
        self.against_caliper("Rewritten as text", [trace])
        self.against_caliper("cali-stat", [trace], "cali-stat")

    def text(self) -> None:
        print_heading("A text trace", "Work", "Caliper", "caliq", "Ratio")
        self.trace_work(self.trace, self.options.region, self.options.iteration)

    def mpi(self) -> None:
        if not self.options.mpi_trace:
            return
        trace = Path("mpi.cali")
        workloads.repeat_records(self.options.mpi_trace, trace, self.trace.stat().st_size)
        print_heading("An MPI trace, repeated to that size", "Work", "Caliper", "caliq", "Ratio")
        self.trace_work(trace, self.options.mpi_region, "mpi.rank")

    def small(self) -> None:
        print_heading("Text profiles", "Work", "Caliper", "caliq", "Ratio")
        many = f"{MANY_RUNS:,} profiles, averaged by path"
        self.against_caliper(many, ["-q", AVERAGE, *self.many_profiles])
        self.against_caliper("One profile as a tree", ["-T", self.profiles[0]])
        for count in (20_000, 200_000, 2_000_000):
            workloads.write_distinct_regions(Path("regions.cali"), count)
            arguments = ["-q", BY_PATH, "regions.cali"]
            peer = self.caliper(arguments) if count <= 200_000 else None
            race(f"{count:,} distinct regions", [self.query, *arguments], peer)

    def ensemble(self) -> None:
        print_heading(f"{MANY_RUNS:,} text profiles", "Work", "A plain sum", "This", "Ratio")
        runs = self.many_profiles
        plain: Command = [self.query, "-q", f"select sum({PROFILE_METRIC}) format table", *runs]
        race("--runs", [self.query, "--runs", *runs], plain)
        half = MANY_RUNS // 2
        Path("baseline").mkdir()
        for run in runs[:half]:
            os.link(run, "baseline" / run)
        race(
            "The gate, half against half", [self.query, "--baseline=baseline", *runs[half:]], plain
        )

    def compact(self) -> None:
        print_heading("Compact files", "Work", "Caliper on text", "caliq", "Ratio")
        race(
            "Sums by path over the trace",
            [self.query, "-q", BY_PATH, self.compact_trace],
            self.caliper(["-q", BY_PATH, self.trace]),
        )
        race(
            "Text to compact, beside text to text",
            [self.query, "--compact", self.trace],
            self.caliper([self.trace]),
        )
        race(
            f"{MANY_RUNS:,} runs packed, averaged by path",
            [self.query, "-q", AVERAGE, self.pack("many.cali", self.many_profiles)],
            self.caliper(["-q", AVERAGE, *self.many_profiles]),
        )

    def duckdb(self) -> None:
        if not self.options.duckdb:
            return
        print_heading("Ten times the trace", "Work", "DuckDB on Parquet", "caliq", "Ratio")
        trace = self.pack("long.cali", [self.compact_trace] * 10)
        table = self.parquet("long.parquet", 10)
        key = self.options.iteration
        view = f'with trace as (select *,"{DURATION}" t,"{key}" k from \'{table}\') '
        sql_statistics = STATISTICS.format("t").replace("variance", "var_pop")
        for name, calql, sql in [
            ("Sums by path", BY_PATH, "select path,count(*),sum(t) from trace group by all"),
            (
                "Four statistics by path and iteration",
                f"select path,{key},{STATISTICS.format(DURATION)} format json",
                f"select path,k,{sql_statistics} from trace group by all",
            ),
            (
                "Percentiles by path",
                f"select path,median({DURATION}),percentile({DURATION},99) format csv",
                "select path,quantile_cont(t,[0.5,0.99]) from trace group by all",
            ),
            (
                "The ten longest records",
                f"select path,{key},{DURATION} order by {DURATION} desc limit 10 format csv",
                "select path,k,t from trace order by t desc limit 10",
            ),
            (
                "Sums by iteration, then their spread",
                f"from (select path,{key},sum({DURATION}) as s) "
                "select path,max(s) / avg(s) format csv",
                "select path,max(s)/avg(s) from (select path,k,sum(t) s from trace group by all) "
                "group by all",
            ),
            (
                "A pivot of 20 iterations",
                f"select path,sum({DURATION}) where {key}<20 pivot {key} format csv",
                "pivot (from trace where k<20) on k using sum(t) group by path",
            ),
        ]:
            peer = [self.options.duckdb, "-csv", "-c", view + sql]
            race(name, [self.query, "-q", calql, trace], peer)

    def sizes(self) -> None:
        def row(name: str, inputs: list[Path], other: str, size: int) -> None:
            text = sum(path.stat().st_size for path in inputs)
            compact = self.pack("sized.cali", inputs).stat().st_size
            print_row(name, f"{text:,}", f"{other}: {size:,}", f"{compact:,}")

        def zstd(level: int, path: Path) -> tuple[str, int]:
            return f"zstd -{level}", len(output_of(["zstd", f"-{level}", "-T0", "-c", path]))

        print_heading("Sizes in bytes", "Data", "Text", "Peer", "Compact")
        if self.options.duckdb:
            row("Trace", [self.trace], "Parquet", self.parquet("one.parquet", 1).stat().st_size)
        if self.options.mpi_trace:
            row("MPI trace", [self.options.mpi_trace], *zstd(19, self.options.mpi_trace))
        row("One profile", self.profiles[:1], *zstd(3, self.profiles[0]))
        names = [path.name for path in self.profiles]
        output_of(["tar", "cf", "runs.tar", "-C", self.profiles[0].parent, *names])
        row(f"{len(names)} profiles", self.profiles, *zstd(19, Path("runs.tar")))


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (
        Bench.text,
        Bench.mpi,
        Bench.small,
        Bench.ensemble,
        Bench.compact,
        Bench.duckdb,
        Bench.sizes,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bin", type=existing_path, help="the directory of caliq's programs")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--caliper", type=existing_path, help="the directory of Caliper's programs")
    parser.add_argument("--duckdb", type=existing_path, help="the duckdb program")
    parser.add_argument(
        "--trace", type=existing_path, help="a text trace to use, not a generated one"
    )
    parser.add_argument("--region", default="smooth", help="a region in the trace")
    parser.add_argument("--iteration", default="iteration", help="its iteration attribute")
    parser.add_argument("--mpi-trace", type=existing_path, help="a text trace of one MPI rank")
    parser.add_argument("--mpi-region", default="main", help="a region in that trace")
    parser.add_argument(
        "--profiles", type=existing_path, help="a directory of spot profiles to use"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        bench = Bench(options)
        for part in options.only:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
