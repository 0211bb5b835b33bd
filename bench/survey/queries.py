"""The readers, aggregates and formats. Where Caliper lacks one, it does its nearest equivalent."""

import functools
import shutil
from collections.abc import Iterator
from pathlib import Path

from programs import build
from timing import Command, measure, output_of

from survey import inputs
from survey.case import Case, Setting, Timing
from survey.inputs import Maker

T = "time.duration"
SUMS = f"select sum({T}) group by path format tree"
SHAPES: dict[str, Maker] = {
    "long kernel names": inputs.kernels,
    "300 doubles a record": inputs.wide,
    "a context a record": inputs.contexts,
    "a group for two records": inputs.groups,
    "deep nesting": inputs.deep,
    "tiny files": inputs.tiny_files,
    "a trace a rank": inputs.rank_traces,
}
KEYS: dict[Maker, str] = {inputs.groups: "cell", inputs.contexts: "task"}
SHARED_AGGREGATES = [
    "count()",
    *(f"{name}({T})" for name in ("sum", "min", "max", "avg", "variance", "any", "percent_total")),
    *(f"inclusive_{name}({T})" for name in ("sum", "min", "max", "percent_total")),
    *(f"{name}({T},1e3)" for name in ("scale", "inclusive_scale")),
    *(f"{name}(bytes,{T})" for name in ("ratio", "inclusive_ratio")),
    "scale_count(2)",
]
OWN_AGGREGATES = [
    *(f"{name}({T})" for name in ("stddev", "median", "count_distinct")),
    *(f"{name}({T},step)" for name in ("argmin", "argmax")),
    f"percentile({T},99)",
]
TEMPLATE = f'format("%step% %{T}%")'
SHARED_FORMATS = ["table", "json", "json-split", "expand", "cali", TEMPLATE]
OWN_FORMATS = {"jsonl": "json", "csv": "expand", "markdown": "table", "compact": "cali"}
UNPACKERS = {".gz": "gzip", ".zst": "zstd"}
PYTHON_PROGRAM = """
import sys, time, caliq, pandas
start = time.perf_counter()
caliq.query(sys.argv[1], sys.argv[2]).to_pandas()
print(time.perf_counter() - start)
"""


def files_of(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


@functools.cache
def limit_for(path: Path) -> float:
    """Starting a process, and reading the files on one thread."""
    return min(measure(["cat", *files_of(path)]).seconds for _ in range(2))


@functools.cache
def time_peer(tool: Path, arguments: tuple[str, ...], path: Path) -> float:
    return measure([tool, *arguments, *files_of(path)]).seconds


class Queries:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.bin = setting.caliq / "bin"

    def peer(self, query: str, path: Path, tool: str = "cali-query") -> float | None:
        if self.setting.caliper is None:
            return None
        arguments = ("-q", query) if query else ()
        return time_peer(self.setting.caliper / "bin" / tool, arguments, path)

    def case(
        self,
        name: str,
        maker: Maker,
        query: str,
        peer_query: str | None = "",
        encoding: str = "",
    ) -> Case:
        """The peer reads plain text, with the same query by default; None if it cannot.

        It cannot read a compressed file, so its time includes that of unpacking one.
        """

        def time_it(scale: float) -> Timing:
            path = self.setting.inputs.get(maker, scale, encoding)
            text = self.setting.inputs.get(maker, scale)
            limit = limit_for(path)  # first, since it fills the page cache
            own = measure([self.bin / "cali-query", "-q", query, path]).seconds
            peer = None if peer_query is None else self.peer(peer_query or query, text)
            if peer and encoding in UNPACKERS:
                peer += measure([UNPACKERS[encoding], "-dc", path]).seconds
            return Timing(own, peer, limit)

        return Case("cali-query", name, time_it)

    def by_shape(self) -> Iterator[Case]:
        for shape, maker in SHAPES.items():
            key = KEYS.get(maker)
            work = {
                "sums by path": SUMS,
                "a filter": f"select count() where {T}>1 group by path format table",
                "rewritten": "format cali",
            }
            if maker is not inputs.deep:  # whose paths make any text quadratic
                work["sorted"] = f"select {T} order by {T} format table"
            if key:
                work["sums by key"] = f"select {key},sum({T}) group by {key} format table"
            if maker is inputs.wide:
                calls = ",".join(f"avg(counter{i})" for i in range(1, 300))
                work["every mean"] = f"select {calls} group by path format json"
            for name, query in work.items():
                yield self.case(f"{shape}, {name}", maker, query)
            yield self.case(f"{shape}, from compact", maker, SUMS, encoding=".compact")
            yield self.case(f"{shape}, to compact", maker, "format compact", "format cali")
        for name, query in [("rewritten", "format cali"), ("to compact", "format compact")]:
            title = f"deep nesting 100 times over, {name}"
            yield self.case(title, inputs.deep_and_long, query, "format cali")

    def by_feature(self) -> Iterator[Case]:
        kernels = inputs.kernels
        for encoding, name in UNPACKERS.items():
            yield self.case(f"reading {name}", kernels, SUMS, encoding=encoding)
        for name, maker in [("TAU", inputs.tau_profiles), ("JSON", inputs.trace_events)]:
            query = SUMS.replace(T, "time")
            yield self.case(f"reading {name}", maker, query, None)
        for call in SHARED_AGGREGATES + OWN_AGGREGATES:
            query = f"select {call} group by path format tree"
            peer_query = SUMS if call in OWN_AGGREGATES else query
            yield self.case(call.partition("(")[0] + "()", kernels, query, peer_query)
        for name in [*SHARED_FORMATS, *OWN_FORMATS]:
            title = "format " + name.partition("(")[0]
            yield self.case(
                title, kernels, f"format {name}", f"format {OWN_FORMATS.get(name, name)}"
            )
        for name in ("folded", "flamegraph", "html"):
            yield self.case(f"format {name}", kernels, f"format {name}", SUMS)
        yield self.case("format trace", inputs.trace_events, "format trace", None)

    def program(
        self,
        interface: str,
        name: str,
        command: Command,
        peer_tool: str,
        maker: Maker = inputs.kernels,
    ) -> Case:
        """One that reads all records."""

        def time_it(scale: float) -> Timing:
            path = self.setting.inputs.get(maker, scale)
            own = measure([*command, path]).seconds
            return Timing(own, self.peer("", path, peer_tool), limit_for(path))

        return Case(interface, name, time_it)

    def library(self) -> Iterator[Case]:
        program = self.setting.scratch / "read_records"
        build(self.setting.caliq, "read_records.cpp", program, "-std=c++23", library="caliq-format")
        yield self.program("C++", "read_file", [program], "cali-stat")
        for encoding in ("text", "compact"):
            name = f"read_file and FileWriter, {encoding}"
            yield self.program("C++", name, [program, encoding], "cali-query")
            name += ", begins and ends"
            yield self.program("C++", name, [program, encoding], "cali-query", inputs.events)

    def python(self, python: Path) -> Iterator[Case]:
        def case(name: str, maker: Maker, query: str, peer_query: str) -> Case:
            def time_it(scale: float) -> Timing:
                path = self.setting.inputs.get(maker, scale)
                command: Command = [python, "-c", PYTHON_PROGRAM, query, path]
                own = min(float(output_of(command)) for _ in range(2))
                return Timing(own, self.peer(peer_query, path), limit_for(path))

            return Case("Python", name, time_it)

        for shape, maker in SHAPES.items():
            yield case(f"{shape}, sums to pandas", maker, f"select path,sum({T})", SUMS)
            if maker is not inputs.deep:
                yield case(f"{shape}, records to pandas", maker, "", "format json")

    def columnar(self, duckdb: Path) -> Iterator[Case]:
        def case(name: str, maker: Maker, calql: str, sql: str) -> Case:
            def time_it(scale: float) -> Timing:
                path = self.setting.inputs.get(maker, scale, ".compact")
                table = path.with_suffix(".parquet")
                if not table.exists():
                    rows = self.setting.scratch / "rows.csv"
                    output_of([self.bin / "cali-query", path, "-o", rows])
                    options = "compression zstd, parquet_version v2"
                    output_of([duckdb, "-c", f"copy (from '{rows}') to '{table}' ({options})"])
                view = f"with data as (select *, \"{T}\" t from '{table}') "
                own = measure([self.bin / "cali-query", "-q", f"{calql} format csv", path]).seconds
                peer = measure([duckdb, "-csv", "-c", view + sql]).seconds
                return Timing(own, peer, limit_for(path), goal=3)

            return Case("beside DuckDB", name, time_it)

        for name, maker, key, call in [
            ("long kernel names, sums", inputs.kernels, "path", "sum"),
            ("long kernel names, medians", inputs.kernels, "path", "median"),
            ("300 doubles a record, means", inputs.wide, "path", "avg"),
            ("a group for two records, sums", inputs.groups, "cell", "sum"),
            ("a trace a rank, maxima", inputs.rank_traces, "step", "max"),
        ]:
            sql = f"select {key},{call}(t) from data group by all"
            yield case(name, maker, f"select {key},{call}({T})", sql)
        longest = "select path,step,{0} {1} order by {0} desc limit 10"
        calql, sql = longest.format(T, ""), longest.format("t", "from data")
        yield case("long kernel names, the ten longest", inputs.kernels, calql, sql)

    def ranks(self) -> Iterator[Case]:
        def on_two_ranks(*arguments: str | Path) -> float:
            return measure(["mpirun", "-n", "2", self.bin / "mpi-caliquery", *arguments]).seconds

        def case(shape: str, maker: Maker) -> Case:
            def time_it(scale: float) -> Timing:
                path = self.setting.inputs.get(maker, scale)
                start = on_two_ranks("--explain", "-q", SUMS)
                own = on_two_ranks("-q", SUMS, path)
                peer = self.peer(SUMS, path)  # its MPI tool reads just one file on each rank
                return Timing(own, peer and start + peer / 2, start + limit_for(path) / 2)

            return Case("mpi-caliquery", f"{shape}, sums by path", time_it)

        yield from (case(shape, maker) for shape, maker in SHAPES.items())

    def all(self) -> Iterator[Case]:
        yield from self.by_shape()
        yield from self.by_feature()
        yield self.program("cali-stat", "long kernel names", [self.bin / "cali-stat"], "cali-stat")
        yield from self.library()
        if self.setting.duckdb:
            yield from self.columnar(self.setting.duckdb)
        if self.setting.python:
            yield from self.python(self.setting.python)
        if (self.bin / "mpi-caliquery").exists() and shutil.which("mpirun"):
            yield from self.ranks()
