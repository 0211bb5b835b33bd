from collections.abc import Callable, Iterator
from typing import Any, TypeVar, final, overload

_F = TypeVar("_F", bound=Callable[..., Any])

version: str

class Error(Exception): ...

# Reading

class Reading:
    def __init__(
        self,
        threads: int,
        skips_bad_files: bool,
        salvages: bool,
        memory_limit: int,
        warn: Callable[[str], None],
        /,
    ) -> None: ...

def files(paths: list[str], reading: Reading, /) -> list[bytes]: ...
def in_natural_order(paths: list[str], /) -> list[str]: ...

# Queries

class Frame:
    def __len__(self) -> int: ...
    def columns(self) -> list[tuple[str, str, bool]]:
        """The title of each, its type, and whether it is the path."""
    def rows(self, first: int, /) -> Iterator[dict[str, Any]]: ...
    def arrays(self) -> list[tuple[Any, Any]]:
        """For each column a NumPy array, and its categories, its mask or None."""
    def arrow_schema(self) -> object: ...
    def arrow_stream(self) -> object: ...

class Query:
    def __init__(self, calql: str, /) -> None: ...
    @property
    def format(self) -> str: ...
    @property
    def is_ordered(self) -> bool: ...
    def run(self, paths: list[str], reading: Reading, /) -> Frame: ...
    def print(self, paths: list[str], reading: Reading, /) -> bytes: ...
    def write(self, paths: list[str], reading: Reading, output: str | bytes, /) -> None: ...

def partial(
    query: Query, paths: list[str], partials: list[bytes], reading: Reading, /
) -> bytes: ...
def finish_partial(query: Query, partial: bytes, reading: Reading, /) -> Frame: ...
def runs(calql: str, paths: list[str], reading: Reading, only_varying: bool, /) -> Frame: ...
def compare(
    calql: str,
    old: list[str],
    new: list[str],
    reading: Reading,
    metric: str,
    fail_above: str | None,
    ignore_below: str,
    /,
) -> tuple[Frame, bool, list[str]]: ...

# For Hatchet; see query/profiles/profiles.hpp

class ProfileRegion:
    parent: int
    name: str
    kind: str
    has_records: bool

class ProfileRun:
    file: str
    schema: int
    has_ranks: bool
    globals: list[tuple[int, int]]

class Profiles:
    regions: list[ProfileRegion]
    schemas: list[list[tuple[int, bool]]]
    runs: list[ProfileRun]
    texts: list[str]
    text_sets: list[list[int]]
    def run_of_rows(self) -> Any: ...
    def region_of_rows(self) -> Any: ...
    def number_of_rows(self) -> Any: ...
    def rank_of_rows(self) -> Any: ...
    def columns(self) -> list[tuple[str, bool, Any]]:
        """The title of each, whether it is text, and a NumPy array."""

def profiles(
    paths: list[str], reading: Reading, native: bool, text_attributes: list[str], /
) -> Profiles: ...

# Annotations

@final
class Region:
    """What `region` gives: a context manager and a decorator."""
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: object) -> None: ...
    def __call__(self, function: _F, /) -> _F: ...

@overload
def region(name: str, /) -> Region:
    """A region of the program, for a with statement or as a decorator."""

@overload
def region(function: _F, /) -> _F:
    """Decorates a function as a region with its own name."""

@overload
def region() -> Callable[[_F], _F]: ...
def begin_loop(name: str, /) -> int: ...
def end_loop() -> None: ...
def begin_iteration(attribute: int, number: int, /) -> None: ...
def end_iteration(attribute: int, /) -> None: ...
def set_global(name: str, value: object, /) -> None: ...
def flush() -> None: ...
def finish() -> None: ...

class Channels:
    def __init__(self, config: str, /) -> None: ...
    def start(self) -> None: ...
    def finish(self) -> None: ...
