"""The rows that a query gives, and their ways into other libraries."""

from __future__ import annotations

import importlib
import itertools
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex, overload

from . import _display, _native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Row = dict[str, Any]


def optional_module(name: str, package: str | None = None) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        message = f"this needs {name}: pip install {package or name}"
        raise ModuleNotFoundError(message, name=name) from None


class Result:
    """The rows of a query, in memory.

    Iterating gives a dict for each row, with None where a value is missing. DuckDB, pyarrow and
    other libraries that take the Arrow C stream interface read a result without a copy, as often
    as they like. It never changes, and it can be pickled.
    """

    __module__ = "caliq"

    def __init__(self, frame: _native.Frame, view: _display.View = "table") -> None:
        self._frame = frame
        self._view = view

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return [title for title, _, _ in self._frame.columns()]

    def __len__(self) -> int:
        return len(self._frame)

    def __iter__(self) -> Iterator[Row]:
        return self._frame.rows(0)

    @overload
    def __getitem__(self, key: SupportsIndex) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> list[Row]: ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: SupportsIndex | slice | str) -> Row | list[Row] | list[Any]:
        """A row by its number, rows by a slice, or the values of a column by its name."""
        if isinstance(key, str):
            if key not in self.columns:
                raise KeyError(f"no column {key!r} among {self.columns}")
            return self._frame.values(self.columns.index(key))
        if isinstance(key, slice):
            numbers = range(len(self))[key]
            if numbers.step != 1:
                return [self[number] for number in numbers]
            return list(itertools.islice(self._frame.rows(numbers.start), len(numbers)))
        number = operator.index(key)
        if not -len(self) <= number < len(self):
            raise IndexError(f"no row {number} among {len(self)}")
        return next(self._frame.rows(number % len(self)))

    def to_pandas(self) -> pandas.DataFrame:
        """A pandas DataFrame of its own, which does not need pyarrow.

        Integers and booleans are nullable (Int64, UInt64, boolean), doubles are float64 with NaN
        where they are missing, and paths and other text are categorical.
        """
        pd = optional_module("pandas")
        columns = {}
        for (title, kind, _), (values, beside) in zip(
            self._frame.columns(), self._frame.arrays(), strict=True
        ):
            if kind == "string":
                columns[title] = pd.Categorical.from_codes(values, pd.Index(beside, dtype=str))
            elif kind == "bool":
                columns[title] = pd.arrays.BooleanArray(values, beside)
            else:
                columns[title] = (
                    values if beside is None else pd.arrays.IntegerArray(values, beside)
                )
        return pd.DataFrame(columns, copy=False)

    def to_polars(self) -> polars.DataFrame:
        """A polars DataFrame, with categorical text. It does not need pyarrow."""
        return optional_module("polars").DataFrame(self)

    def to_arrow(self) -> pyarrow.Table:
        """A pyarrow Table that shares this result's memory. Text is dictionary-encoded."""
        return optional_module("pyarrow").table(self)

    def __arrow_c_schema__(self) -> object:
        return self._frame.arrow_schema()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The Arrow PyCapsule interface. A consumer that wants other types casts to them."""
        return self._frame.arrow_stream()

    def __repr__(self) -> str:
        return _display.as_text(self._frame, self._view)

    def _repr_html_(self) -> str:
        return _display.as_html(self._frame, self._view)


class Comparison(Result):
    """The rows of `caliq.compare`, and its verdict.

    Attributes:
        regressed: Whether some region rose by more than `fail_above`; cali-query would exit with 1.
        notes: What cali-query prints beside the rows: globals that differ, totals, the verdict.
    """

    __module__ = "caliq"

    def __init__(self, frame: _native.Frame, regressed: bool, notes: list[str]) -> None:
        super().__init__(frame)
        self.regressed = regressed
        self.notes = notes

    def __bool__(self) -> NoReturn:
        raise TypeError("the truth of a comparison is ambiguous; test its attribute regressed")

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.notes])

    def _repr_html_(self) -> str:
        return super()._repr_html_() + "".join(map(_display.paragraph, self.notes))
