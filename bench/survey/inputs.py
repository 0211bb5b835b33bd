"""Seeded inputs of awkward shapes. Each maker writes one of a given scale, where 1 is usual."""

import random
import subprocess
from collections.abc import Callable
from pathlib import Path

from workloads import AS_VALUE, DOUBLE, INT, NESTED, STRING, UINT, TextFile, write_trace

Maker = Callable[[Path, float], None]


def count(usual: int, scale: float) -> int:
    return max(round(usual * scale), 1)


def kernel_names(chance: random.Random, how_many: int) -> list[str]:
    """As a C++ compiler spells the kernels of a portability layer, escaped for .cali."""
    policies = ["cuda_exec<256ul\\, true>", "omp_parallel_for_exec", "seq_exec", "hip_exec<64ul>"]

    def nested(depth: int) -> str:
        inner = [nested(depth - 1) for _ in range(2)] if depth else ["double", "long"]
        return f"View<{inner[0]}\\, Layout<{chance.choice(policies)}\\, {inner[1]}> >"

    return [f"void forall<{nested(2)}>(physics::step{i}(Mesh&))" for i in range(how_many)]


def write_kernels(path: Path, records: int, rank: int = 0) -> None:
    """Launches of 400 kernels in an order that cannot be foreseen, timed in seconds."""
    chance = random.Random(rank)
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        values = [("mpi.rank", INT), ("step", INT), ("bytes", UINT), ("time.duration", DOUBLE)]
        columns = "=".join(str(file.attribute(name, kind, AS_VALUE)) for name, kind in values)
        phases = [file.node(region, f"phase{i}", file.node(region, "main")) for i in range(8)]
        names = kernel_names(random.Random(0), min(400, records // 8 + 1))
        nodes = [file.node(region, name, phases[i % 8]) for i, name in enumerate(names)]
        for index, node in enumerate(chance.choices(nodes, k=records)):
            size, seconds = 8 << chance.randrange(20), chance.lognormvariate(-9, 1)
            data = f"{rank}={index // 1000}={size}={seconds:.9f}"
            out.write(f"__rec=ctx,ref={node},attr={columns},data={data}\n")
        file.end_run({"nodes": 4})


def kernels(path: Path, scale: float) -> None:
    write_kernels(path, count(200_000, scale))


def wide(path: Path, scale: float) -> None:
    chance = random.Random(1)
    numbers = [repr(chance.lognormvariate(0, 5)) for _ in range(10_000)]
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        names = ["time.duration", *(f"counter{i}" for i in range(1, 300))]
        columns = "=".join(str(file.attribute(name, DOUBLE, AS_VALUE)) for name in names)
        for index in range(count(3_000, scale)):
            node = file.node(region, f"loop{index % 50}", file.node(region, "main"))
            data = "=".join(chance.choices(numbers, k=len(names)))
            out.write(f"__rec=ctx,ref={node},attr={columns},data={data}\n")


def contexts(path: Path, scale: float) -> None:
    """What Caliper writes for a counter that was not declared as a value."""
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        task = file.attribute("task", INT, 0)
        time = file.attribute("time.duration", DOUBLE, AS_VALUE)
        parents = [file.node(region, f"queue{i}", file.node(region, "main")) for i in range(20)]
        for index in range(count(100_000, scale)):
            node, parent = 100 + index, parents[index * 7 % 20]
            out.write(f"__rec=node,id={node},attr={task},data={index},parent={parent}\n")
            out.write(f"__rec=ctx,ref={node},attr={time},data=0.{index * 37 % 9973:06}\n")


def groups(path: Path, scale: float) -> None:
    """Two records for each cell, far apart."""
    cells = list(range(count(100_000, scale))) * 2
    random.Random(1).shuffle(cells)
    with path.open("w") as out:
        file = TextFile(out)
        node = file.node(file.attribute("region", STRING, NESTED), "main")
        values = [("cell", INT), ("time.duration", DOUBLE)]
        columns = "=".join(str(file.attribute(name, kind, AS_VALUE)) for name, kind in values)
        for cell in cells:
            out.write(f"__rec=ctx,ref={node},attr={columns},data={cell}=0.{cell * 37 % 9973:06}\n")


def deep(path: Path, scale: float, calls: int = 1) -> None:
    """A recursion, with a record on the way in and another on the way out."""
    with path.open("w") as out:
        file = TextFile(out)
        region = file.attribute("region", STRING, NESTED)
        time = file.attribute("time.duration", DOUBLE, AS_VALUE)
        nodes = [file.node(region, "main")]
        for depth in range(count(1_000, scale)):
            nodes.append(file.node(region, f"f{depth % 3}", nodes[-1]))
        for node in (nodes + nodes[::-1]) * calls:
            out.write(f"__rec=ctx,ref={node},attr={time},data=0.{node:06}\n")


def deep_and_long(path: Path, scale: float) -> None:
    """As many records as `kernels` has, so that the start of the process no longer counts."""
    deep(path, scale, 100)


def events(path: Path, scale: float) -> None:
    """Begins and ends, which have different attributes."""
    write_trace(path, count(200_000, scale))


def tiny_files(path: Path, scale: float) -> None:
    path.mkdir()
    for run in range(count(10_000, scale)):
        with (path / f"{run}.cali").open("w") as out:
            file = TextFile(out)
            region = file.attribute("region", STRING, NESTED)
            time = file.attribute("time.duration", DOUBLE, AS_VALUE)
            for name in ("read", "solve", "write"):
                node = file.node(region, name, file.node(region, "main"))
                out.write(f"__rec=ctx,ref={node},attr={time},data=0.{run * node % 9973:04}\n")
            file.end_run({"sample": run})


def rank_traces(path: Path, scale: float) -> None:
    path.mkdir()
    for rank in range(count(100, scale)):
        write_kernels(path / f"{rank}.cali", 2_000, rank)


def tau_profiles(path: Path, scale: float) -> None:
    """About as many lines as `kernels` has records."""
    path.mkdir()
    chance = random.Random(1)
    for rank in range(count(400, scale)):
        lines = [
            f'"main => routine{i}(double*, int)" 9 0 {time} {time} 0 GROUP="TAU_CALLPATH"\n'
            for i, time in enumerate(chance.choices(range(10**6), k=499))
        ]
        (path / f"profile.{rank}.0.0").write_text(
            "500 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n"
            f'"main" 1 4491 10 1000000000 0 GROUP="TAU_USER"\n{"".join(lines)}0 aggregates\n'
        )


def trace_events(path: Path, scale: float) -> None:
    """An event for each record of `kernels`."""
    chance = random.Random(1)
    with path.open("w") as out:
        out.write("[")
        for index in range(count(200_000, scale)):
            out.write(
                f'{{"name":"kernel{chance.randrange(400)}","cat":"gpu","ph":"X","pid":1,'
                f'"tid":{index % 4},"ts":{index * 25},"dur":{chance.random() * 90:.3f}}},\n'
            )
        out.write("{}]\n")


class Inputs:
    """Makes each input when it is first needed, and keeps it in a directory."""

    def __init__(self, directory: Path, query: Path) -> None:
        self.directory = directory
        self.converters: dict[str, list[str | Path]] = {
            ".gz": ["gzip", "-c"],
            ".zst": ["zstd", "-c"],
            ".compact": [query, "--compact"],
        }

    def get(self, maker: Maker, scale: float, encoding: str = "") -> Path:
        path = self.directory / f"{maker.__name__}-{scale:g}{encoding}"
        if not path.exists():
            draft = path.with_name("draft-" + path.name)
            if encoding:
                with draft.open("wb") as out:
                    command = [*self.converters[encoding], self.get(maker, scale)]
                    subprocess.run(command, stdout=out, check=True)
            else:
                maker(draft, scale)
            draft.rename(path)
        return path
