"""Query and record HPC performance data.

    >>> import caliq
    >>> caliq.query("select path, sum(time)", "runs/").to_pandas()

    >>> with caliq.region("solve"):
    ...     solve()

`query`, `runs` and `compare` give a `Result`; `to_hatchet` and `to_thicket` give those packages'
objects; `region`, `loop` and `set_global` annotate a program for the recorder.
"""

from . import _processes
from ._annotations import flush, loop, recording, set_global
from ._hatchet import to_hatchet, to_thicket
from ._native import Error, Region, region
from ._native import version as __version__
from ._query import Partial, Query, combine, compare, query, runs
from ._reading import DataWarning, files
from ._result import Comparison, Result

__all__ = [
    "Comparison",
    "DataWarning",
    "Error",
    "Partial",
    "Query",
    "Region",
    "Result",
    "__version__",
    "combine",
    "compare",
    "files",
    "flush",
    "loop",
    "query",
    "recording",
    "region",
    "runs",
    "set_global",
    "to_hatchet",
    "to_thicket",
]

_processes.watch_for_mpi()
