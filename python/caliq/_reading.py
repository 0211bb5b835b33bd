"""Which files a call reads, and how."""

from __future__ import annotations

import glob
import numbers
import os
import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import TYPE_CHECKING, Any, TypedDict

from . import _native

if TYPE_CHECKING:
    from typing_extensions import Unpack

FilePath = str | bytes | os.PathLike[Any]
Inputs = FilePath | Iterable[FilePath]


class DataWarning(UserWarning):
    """What cali-query warns of, such as a file that is cut short or a name that no input has."""

    __module__ = "caliq"


class Options(TypedDict, total=False):
    """The keywords of every call that reads; see `caliq.query`."""

    threads: int
    skip_bad_files: bool
    salvage: bool
    memory_limit: int


def warn(message: str) -> None:
    """Warns at the line that called into the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, DataWarning, stacklevel=level)


def reading(**options: Unpack[Options]) -> _native.Reading:
    for name in options.keys() - Options.__optional_keys__:
        known = ", ".join(sorted(Options.__optional_keys__))
        raise TypeError(f"unexpected keyword argument {name!r}; the options are {known}")
    return _native.Reading(
        _whole_number("threads", options.get("threads"), 1024),
        bool(options.get("skip_bad_files")),
        bool(options.get("salvage")),
        _whole_number("memory_limit", options.get("memory_limit"), sys.maxsize),
        warn,
    )


def _whole_number(name: str, value: int | None, most: int) -> int:
    if value is not None and not (isinstance(value, numbers.Real) and 1 <= int(value) <= most):
        raise ValueError(f"{name} must be a number from 1 to {most}, not {value!r}")
    return int(value or 0)


def files(inputs: Inputs) -> list[str]:
    """The files that inputs stand for, in the order in which a query reads them.

    A directory of TAU profiles is listed itself, since it is one run.
    """
    return [os.fsdecode(path) for path in _native.files(find_paths(inputs), reading())]


def find_paths(inputs: Inputs) -> list[str]:
    """Expands ~ and globs, as a shell would. The engine expands directories."""
    named = [inputs] if isinstance(inputs, str | bytes | os.PathLike) else inputs
    if hasattr(named, "read") or not isinstance(named, Iterable):
        raise TypeError(f"inputs must be a path or several, not {type(inputs).__name__}")
    paths = []
    for item in named:
        path = os.path.expanduser(os.fsdecode(item))
        is_pattern = glob.has_magic(path) and not os.path.lexists(path)
        paths += _matches(path) if is_pattern else [path]
    if not paths:
        raise _native.Error("name a file or a directory to read")
    return paths


def _matches(pattern: str) -> list[str]:
    """A file in a directory that matches too is left out, or it would count twice."""
    found = {path.rstrip("/") or path for path in glob.iglob(pattern, recursive=True)}
    if not found:
        raise _native.Error(f"{pattern}: no file matches")

    def is_covered(path: str) -> bool:
        return (above := path.rpartition("/")[0]) != "" and (above in found or is_covered(above))

    may_nest = "**" in pattern
    return _native.in_natural_order([p for p in found if not (may_nest and is_covered(p))])
