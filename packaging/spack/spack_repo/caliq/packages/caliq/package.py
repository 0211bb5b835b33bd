from pathlib import Path
from typing import List

from spack.package import (
    conflicts,
    default_args,
    depends_on,
    extends,
    license,
    requires,
    variant,
    version,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Caliq(CMakePackage):  # type: ignore[misc]
    """A query engine, file format and recorder for HPC performance data, which
    stands in for Caliper's tools and annotation library."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT")

    version("main", branch="main")

    variant(
        "mpi", default=True, description="Merge the ranks of MPI programs, and build mpi-caliquery"
    )
    variant("fortran", default=True, description="Build the Fortran module caliper_mod")
    variant("papi", default=True, description="Take hardware counters from PAPI")
    variant("python", default=False, description="Build the Python package")

    requires("platform=linux")
    conflicts("%cxx=gcc@:15")
    conflicts("%cxx=llvm@:21")

    with default_args(type="build"):
        depends_on("cxx")
        depends_on("fortran", when="+fortran")
        depends_on("cmake@4.4:")
        depends_on("pkgconfig")
        depends_on("py-nanobind@2.13:", when="+python")

    depends_on("boost@1.81:")
    depends_on("cli11@2.1:")
    depends_on("fmt@9:")
    depends_on("re2+shared")
    depends_on("utf8proc+shared")
    depends_on("xxhash@0.8:")
    depends_on("zlib-api")
    depends_on("zstd@1.4:")

    depends_on("mpi@3.1:", when="+mpi")
    depends_on("papi", when="+papi")
    extends("python@3.10:", when="+python")

    def cmake_args(self) -> List[str]:
        arguments = [
            self.define_from_variant("CALIQ_FORTRAN", "fortran"),
            self.define_from_variant("CALIQ_MPI", "mpi"),
            self.define_from_variant("CALIQ_PAPI", "papi"),
            self.define_from_variant("CALIQ_PYTHON", "python"),
        ]
        if self.spec.satisfies("+mpi"):
            # Or a library that is not found would quietly give a build without it.
            arguments.append(self.define("CMAKE_REQUIRE_FIND_PACKAGE_MPI", True))
            arguments.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        if self.spec.satisfies("+python"):
            python = self.spec["python"]
            arguments.append(self.define("Python_EXECUTABLE", python.command.path))
            arguments.append(self.define("CALIQ_PYTHON_DIR", python.package.platlib))
        return arguments
