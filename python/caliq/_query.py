"""Queries, and the questions that stand for one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native
from ._display import View
from ._reading import FilePath, Inputs, Options, find_paths, reading
from ._result import Comparison, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Query:
    """A CalQL query that has been checked. It can be pickled, and run any number of times.

    Its methods take the inputs and options of `caliq.query`.

    Raises:
        Error: The query has a mistake; the message points at it.
    """

    __module__ = "caliq"

    def __init__(self, calql: str) -> None:
        self._calql = calql
        self._parsed = _native.Query(calql)

    @property
    def calql(self) -> str:
        """The text of the query."""
        return self._calql

    def run(self, inputs: Inputs, **options: Unpack[Options]) -> Result:
        """The rows of the query over the inputs."""
        return self._result(self._parsed.run(find_paths(inputs), reading(**options)))

    def partial(self, inputs: Inputs, **options: Unpack[Options]) -> Partial:
        """The query over some of the inputs, up to the first step that needs them all."""
        return Partial(
            self, _native.partial(self._parsed, find_paths(inputs), [], reading(**options))
        )

    def text(self, inputs: Inputs, **options: Unpack[Options]) -> str:
        """What cali-query prints, in the query's FORMAT or else as a table."""
        printed = self._parsed.print(find_paths(inputs), reading(**options))
        return printed.decode("utf-8", "surrogateescape")

    def write(self, inputs: Inputs, output: FilePath, **options: Unpack[Options]) -> None:
        """Writes a file as ``cali-query -o`` does, in the query's FORMAT or else by its suffix."""
        self._parsed.write(find_paths(inputs), reading(**options), os.path.expanduser(output))

    def _result(self, frame: _native.Frame) -> Result:
        view: View = "tree" if self._parsed.format == "tree" else "either"
        if view != "tree" and (self._parsed.format or self._parsed.is_ordered):
            view = "table"
        return Result(frame, view)

    def __reduce__(self) -> tuple[type[Query], tuple[str]]:
        return Query, (self._calql,)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Query):
            return NotImplemented
        return self._calql == other._calql

    def __hash__(self) -> int:
        return hash(self._calql)

    def __repr__(self) -> str:
        return f"caliq.Query({self._calql!r})"


class Partial:
    """What `Query.partial` gives: the states of the aggregates, or else the records that are left.

    It can be pickled for a process with the same version of caliq. Add partial results with + or
    `combine`, in the order of their inputs and in any grouping.

    Attributes:
        query: The query that it is a part of.
    """

    __module__ = "caliq"

    def __init__(self, query: Query, state: bytes) -> None:
        self.query = query
        self._state = state

    def result(self, **options: Unpack[Options]) -> Result:
        """What the query gives over all the inputs in this, with the warnings about them."""
        frame = _native.finish_partial(self.query._parsed, self._state, reading(**options))
        return self.query._result(frame)

    def __add__(self, other: Partial) -> Partial:
        if not isinstance(other, Partial):
            return NotImplemented
        return combine([self, other])

    def __radd__(self, other: int) -> Partial:
        """So that sum() works, which starts from 0."""
        if other != 0:
            return NotImplemented
        return self

    def __repr__(self) -> str:
        return f"<caliq.Partial of {self.query.calql!r}, {len(self._state):,} bytes>"


def combine(partials: Iterable[Partial], **options: Unpack[Options]) -> Partial:
    """Adds up partial results of one query, which are in the order of their inputs.

    Raises:
        Error: There is none, or they are of different queries.
    """
    parts = list(partials)
    if not parts:
        raise _native.Error("there is no partial result to combine")
    for part in parts:
        if not isinstance(part, Partial):
            raise TypeError(f"expected a caliq.Partial, not {type(part).__name__}")
    shared, states = parts[0].query, [part._state for part in parts]
    return Partial(shared, _native.partial(shared._parsed, [], states, reading(**options)))


def query(calql: str | Query, inputs: Inputs, **options: Unpack[Options]) -> Result:
    """Runs a CalQL query, on all cores and without the GIL. Ctrl-C interrupts it.

    Args:
        calql: The query; "" gives every record. The result has the columns of ``FORMAT csv``.
        inputs: A file, a directory or a glob, or several. They may be text or compact .cali,
            compressed or not, trace-event JSON or TAU profiles.
        threads: How many to use. The result is the same for any number.
        skip_bad_files: Leave out files with faults, with a warning for each.
        salvage: Read the intact blocks of a damaged compact file.
        memory_limit: Sort on disk past so many bytes; by default a quarter of memory.

    Raises:
        Error: The query or an input is bad. Lesser faults give a `DataWarning`.
    """
    return (calql if isinstance(calql, Query) else Query(calql)).run(inputs, **options)


def runs(
    inputs: Inputs, calql: str = "", *, varying: bool = False, **options: Unpack[Options]
) -> Result:
    """The metadata table: a row for each run, with its file and all its globals.

    Args:
        inputs: As for `query`, whose options apply too.
        calql: A query on those rows, such as "where threads>1 order by launchdate".
        varying: Give only the globals that differ between runs, and each run's time, as
            ``cali-query --runs`` does. WHERE then tests the records, and HAVING the rows.
    """
    return Result(_native.runs(calql, find_paths(inputs), reading(**options), varying))


def compare(
    old: Inputs,
    new: Inputs,
    calql: str = "",
    *,
    fail_above: float | str | None = "5%",
    metric: str = "time",
    ignore_below: float | str = "0.1%",
    **options: Unpack[Options],
) -> Comparison:
    """The regression gate: compares two sets of runs, region by region.

    The rows have path, old, new, change, low, high and status; `Comparison.regressed` is the
    verdict. Percentages are written "5%" or 5.

    Args:
        old: The baseline, as inputs for `query`, whose options apply too.
        new: The runs to judge.
        calql: Its LET, WHERE, UNDER and DEPTH apply to the records, and the rest to the rows.
        fail_above: The rise that counts as a regression, if its confidence interval excludes zero.
            With None nothing does.
        metric: What is summed for each run and path. Higher is worse.
        ignore_below: Regions with less of the total are not tested.

    Raises:
        Error: As for `query`; also if a run is incomplete, or the sides share no region.
    """
    return Comparison(
        *_native.compare(
            calql,
            find_paths(old),
            find_paths(new),
            reading(**options),
            metric,
            None if fail_above is None else str(fail_above),
            str(ignore_below),
        )
    )
