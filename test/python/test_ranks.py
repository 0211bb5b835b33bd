"""mpi4py, with the recorder and the launcher that scripts/test builds."""

import os
import subprocess
import sys
from pathlib import Path

import caliq
import pytest
from support import CHECKOUT

BUILD = CHECKOUT / "build/test"
WORK = """
if MPI.COMM_WORLD.rank == 0:
    with caliq.region("work"): pass
MPI.Finalize()
"""

pytestmark = pytest.mark.skipif(not (BUILD / "bin/ranks").exists(), reason="needs scripts/test")


def on_two_ranks(program, **environment):
    subprocess.run(
        [BUILD / "bin/ranks", "2", sys.executable, "-c", program],
        env={**os.environ, "CALI_CONFIG": "spot(output=run.cali)", **environment},
        check=True,
    )
    return sorted(path.name for path in Path().glob("*.cali"))


@pytest.mark.parametrize(
    "start",
    [
        "from mpi4py import MPI; import caliq",
        "import caliq; from mpi4py import MPI",
        "import caliq; caliq.set_global('early', 1); from mpi4py import MPI",
        "import caliq, mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; MPI.Init()",
    ],
)
def test_ranks_merge_whatever_is_imported_first(start):
    assert on_two_ranks(start + WORK, LD_LIBRARY_PATH=str(BUILD / "lib")) == ["run.cali"]
    rows = caliq.query("select path, mpi.world.size where path", "run.cali")
    assert list(rows) == [{"path": "work", "mpi.world.size": 2}]


def test_the_wheels_recorder_gives_each_rank_a_file():
    program = "import caliq; from mpi4py import MPI; caliq.set_global('a', 1)"
    assert on_two_ranks(program) == ["run.0.cali", "run.1.cali"]
