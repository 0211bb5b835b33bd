"""Each recipe through each language, as whole processes with their output written."""

import functools
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from programs import build
from timing import Command, measure, output_of

from survey.case import Case, Setting, Timing
from survey.inputs import count

RECIPES = ["", "runtime-report", "runtime-profile", "spot", "loop-report", "event-trace"]
MPI_RECIPES = [
    "mpi-report",
    "spot(profile.mpi)",
    "spot(mpi.message.size)",
    "event-trace(trace.mpi)",
]
PYTHON_PROGRAM = """
import sys, caliq
for _ in range(int(sys.argv[1])):
    with caliq.region("name"):
        pass
"""


@functools.cache
def built(scratch: Path, prefix: Path, source: str) -> Path:
    return build(prefix, source, Path(tempfile.mkdtemp(dir=scratch)) / "program")


def seconds(command: Command, recipe: str) -> float:
    with tempfile.TemporaryDirectory() as directory:
        config = f"{recipe},output={directory}/out" if recipe else ""
        return measure(command, {**os.environ, "CALI_CONFIG": config}).seconds


class Recording:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    @functools.cached_property
    def two_clock_reads(self) -> float:
        program = built(self.setting.scratch, self.setting.caliq, "regions.cpp")
        return float(output_of([program, "clock", "4000000", "1"]).split()[0]) / 1e9

    def case(self, interface: str, recipe: str, source: str, kind: str) -> Case:
        """The limit is the same program with nothing configured, plus the clock reads."""

        def time_it(scale: float) -> Timing:
            regions = count(200_000, scale)

            def time_with(prefix: Path, config: str) -> float:
                launcher = ["mpirun", "-n", "1"] if interface == "MPI" else []
                program = built(self.setting.scratch, prefix, source)
                return seconds([*launcher, program, kind, str(regions), "1"], config)

            own = time_with(self.setting.caliq, recipe)
            peer = time_with(self.setting.caliper, recipe) if self.setting.caliper else None
            idle = time_with(self.setting.caliq, "") if recipe else own
            return Timing(own, peer, idle + regions * self.two_clock_reads * bool(recipe))

        return Case(interface, recipe or "nothing configured", time_it)

    def python_case(self, python: Path, recipe: str) -> Case:
        def time_it(scale: float) -> Timing:
            regions = count(200_000, scale)
            command: Command = [python, "-c", PYTHON_PROGRAM, str(regions)]
            limit = seconds(command, "") + regions * self.two_clock_reads
            return Timing(seconds(command, recipe), None, limit)

        return Case("Python", recipe, time_it)

    def all(self) -> Iterator[Case]:
        has_fortran = any(self.setting.caliq.glob("include/caliper/fortran/*.mod"))
        for recipe in RECIPES:
            is_for_loops = recipe == "loop-report"
            yield self.case("C++", recipe, "regions.cpp", "loop" if is_for_loops else "literal")
            if is_for_loops:
                continue
            yield self.case("C", recipe, "regions.cpp", "call")
            if has_fortran:
                yield self.case("Fortran", recipe, "regions.f90", "literal")
            if self.setting.python and recipe:
                yield self.python_case(self.setting.python, recipe)
        if (self.setting.caliq / "bin/mpi-caliquery").exists() and shutil.which("mpicxx"):
            for recipe in MPI_RECIPES:
                yield self.case("MPI", recipe, "mpi_calls.cpp", "calls")
