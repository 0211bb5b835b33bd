"""Compiles the benchmarks' programs against an installed caliq or Caliper."""

import os
from pathlib import Path

from timing import output_of

SOURCES = Path(__file__).resolve().parent / "sources"


def library_of(prefix: Path, name: str = "caliper") -> Path:
    return next(prefix.resolve().glob(f"lib*/**/lib{name}.so"))


def build(
    prefix: Path, source: str, program: Path, *options: str, library: str = "caliper"
) -> Path:
    """CXX, FC and MPICXX choose the compilers."""
    variable, compiler = (
        ("FC", "gfortran")
        if source.endswith(".f90")
        else ("MPICXX", "mpicxx")
        if source.startswith("mpi")
        else ("CXX", "c++")
    )
    folder = library_of(prefix, library).parent
    flags = [
        "-O2",
        "-pthread",
        *options,
        f"-I{prefix}/include",
        f"-I{prefix}/include/caliper/fortran",
    ]
    flags += [f"-L{folder}", f"-l{library}", f"-Wl,-rpath,{folder}"]
    output_of([os.environ.get(variable, compiler), SOURCES / source, *flags, "-o", program])
    return program
