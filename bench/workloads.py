"""Seeded inputs for the benchmarks, in the shapes that Caliper's recipes write."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

AS_VALUE, NESTED, GLOBAL = 1, 256, 512
INT, UINT, STRING, DOUBLE = 1, 2, 3, 5
DURATION = "time.duration.ns"
BY_PATH = f"select count(),sum({DURATION}),inclusive_sum({DURATION}) group by path format tree"
PROFILE_METRIC = "avg#inclusive#sum#time.duration"

CallTree = dict[str, "CallTree"]
KERNELS: CallTree = {f"kernel_{name}": {} for name in ("flux", "limit", "update")}
PROGRAM: CallTree = {
    "halo": {"pack": {}, "exchange": {}, "unpack": {}},
    "solve": {"assemble": KERNELS, "smooth": KERNELS, "restrict": {}},
    "diagnose": {"energy": {}, "checkpoint": {}},
}


class TextFile:
    """Writes node lines as they are first needed."""

    def __init__(self, out: TextIO) -> None:
        self.out = out
        self.ids: dict[tuple[int, object, int | None], int] = {}

    def node(self, attribute: int, data: object, parent: int | None = None) -> int:
        key = (attribute, data, parent)
        if key not in self.ids:
            self.ids[key] = 12 + len(self.ids)
            above = "" if parent is None else f",parent={parent}"
            self.out.write(f"__rec=node,id={self.ids[key]},attr={attribute},data={data}{above}\n")
        return self.ids[key]

    def attribute(self, name: str, kind: int, properties: int) -> int:
        return self.node(8, name, self.node(10, properties, kind))

    def end_run(self, values: dict[str, int]) -> None:
        chain = None
        for name, value in values.items():
            chain = self.node(self.attribute(name, INT, GLOBAL), value, chain)
        self.out.write(f"__rec=globals,ref={chain}\n")


def write_trace(path: Path, records: int) -> None:
    """An event trace of a program that takes a different course in each iteration."""
    chance = random.Random(1)
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        begin = file.attribute("event.begin#region", STRING, 0)
        end = file.attribute("event.end#region", STRING, 0)
        iteration = file.attribute("iteration", INT, AS_VALUE)
        visits = file.attribute("region.count", UINT, AS_VALUE)
        offset = file.attribute("time.offset.ns", UINT, AS_VALUE)
        duration = file.attribute(DURATION, UINT, AS_VALUE)

        def events(tree: CallTree, parent: int) -> Iterator[tuple[int, bool]]:
            for name, children in tree.items():
                inside = file.node(region, name, parent)
                for _ in range(chance.choice((1, 1, 1, 2, 20))):
                    yield file.node(begin, name, parent), False
                    yield from events(children, inside)
                    yield file.node(end, name, inside), True

        clock = step = written = 0
        while written < records:
            step += 1
            for node, is_end in events(PROGRAM, file.node(region, "main")):
                elapsed = int(chance.lognormvariate(5 + node % 4, 0.3))
                clock += elapsed
                count, one = (f"={visits}", "=1") if is_end else ("", "")
                out.write(
                    f"__rec=ctx,ref={node},attr={iteration}{count}={offset}={duration},"
                    f"data={step}{one}={clock}={elapsed}\n"
                )
                written += 1
        file.end_run({"iterations": step})


def write_profile(path: Path, run: int) -> None:
    """A small profile: a record for each region, with a dozen statistics."""
    chance = random.Random(run)
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        columns = "=".join(
            str(file.attribute(f"{statistic}#{metric}", DOUBLE, AS_VALUE))
            for metric in ("inclusive#sum#time.duration", "sum#time.duration", "sum#calls")
            for statistic in ("min", "max", "avg", "sum")
        )

        def write(tree: CallTree, parent: int | None) -> None:
            for name, children in tree.items():
                node = file.node(region, name, parent)
                means = (chance.lognormvariate(-5, 1) for _ in range(3))
                data = "=".join(f"{m * k:.6g}" for m in means for k in (0.9, 1.1, 1, 8))
                out.write(f"__rec=ctx,ref={node},attr={columns},data={data}\n")
                write(children, node)

        write({"main": PROGRAM}, None)
        file.end_run({"ranks": 8, "size": 10 + run % 30, "start": 1_700_000_000 + run})


def write_distinct_regions(path: Path, count: int) -> None:
    """A record for each of `count` region names."""
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        duration = file.attribute(DURATION, UINT, AS_VALUE)
        main = file.node(region, "main")
        for number in range(count):
            node = 100 + number
            out.write(f"__rec=node,id={node},attr={region},data=kernel_{number},parent={main}\n")
            out.write(f"__rec=ctx,ref={node},attr={duration},data={number * 7 % 1000}\n")


def repeat_records(source: Path, path: Path, size: int) -> None:
    """The nodes of a text file, then its records over and over until it has `size` bytes."""
    lines = source.read_bytes().splitlines(keepends=True)

    def of_kind(kind: bytes) -> bytes:
        return b"".join(line for line in lines if line.startswith(b"__rec=" + kind))

    records = of_kind(b"ctx")
    with path.open("wb") as out:
        out.write(of_kind(b"node"))
        for _ in range(-(-size // len(records))):
            out.write(records)
        out.write(of_kind(b"globals"))


def write_own_contexts(path: Path, count: int, *, as_references: bool) -> None:
    """Records in 40 regions, which four counters tell apart: as further references, or as nodes."""
    chance = random.Random(1)
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        duration = file.attribute(DURATION, UINT, AS_VALUE)
        counters = [file.attribute(f"counter{level}", INT, 0) for level in range(4)]
        phases = [file.node(region, f"phase{n}", file.node(region, "main")) for n in range(5)]
        kernels = [file.node(region, f"kernel{n}", phase) for phase in phases for n in range(8)]
        for number in range(count):
            step, kernel = divmod(number, len(kernels))
            refs = [kernels[kernel]]
            for level, counter in enumerate(counters):
                value = step // 16 ** (3 - level) % 16
                refs.append(file.node(counter, value, None if as_references else refs.pop()))
            out.write(
                f"__rec=ctx,ref={'='.join(map(str, refs))},attr={duration},"
                f"data={chance.randrange(100_000)}\n"
            )


def write_deep_chain(path: Path, depth: int) -> None:
    """A record at each level of one recursion."""
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        duration = file.attribute(DURATION, UINT, AS_VALUE)
        node = None
        for level in range(depth):
            node = file.node(region, f"descend{level % 7}", node)
            out.write(f"__rec=ctx,ref={node},attr={duration},data={level + 1}\n")
