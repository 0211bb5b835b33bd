"""What the recorder cannot see for itself of a program with several processes."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import _native

MPI = "mpi4py.MPI"


def prepare_recorder() -> None:
    """For one that is loaded, and about to start."""
    os.register_at_fork(before=_finish_with_workers)
    _finish_with_workers()
    if MPI in sys.modules:
        _join_other_ranks()


_is_watching = False


def _finish_with_workers() -> None:
    """multiprocessing ends a worker with _exit."""
    global _is_watching
    if _is_watching or "multiprocessing.util" not in sys.modules:
        return
    _is_watching = True
    from multiprocessing import parent_process, util

    def finish_at_end(_: object) -> None:
        util.Finalize(None, _native.finish, exitpriority=-sys.maxsize)

    util.register_after_fork(_native, finish_at_end)
    if parent_process() is not None:
        finish_at_end(None)


def _join_other_ranks() -> None:
    """They wait for this one in MPI_Finalize, even if it has no annotation."""
    is_configured = any(name.startswith("CALI_") for name in os.environ)
    _native.notice_mpi(is_configured or os.path.exists("caliper.config"))


class _MpiWatcher:
    """A finder that finds what the others do, and learns so when MPI has been imported."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != MPI:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        others = (other for other in later if hasattr(other, "find_spec"))
        spec = next(filter(None, (other.find_spec(name, path, target) for other in others)), None)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_join(module: ModuleType) -> None:
            execute(module)
            _join_other_ranks()

        spec.loader.exec_module = execute_and_join  # type: ignore[method-assign]
        return spec


def watch_for_mpi() -> None:
    if MPI in sys.modules:
        _join_other_ranks()
    else:
        sys.meta_path.insert(0, _MpiWatcher())
