"""A result as a table or a tree, for a prompt or a notebook."""

from __future__ import annotations

import itertools
import unicodedata
from typing import Any, Literal, NamedTuple

from . import _native

# "either" is a tree if each row has a path of its own.
View = Literal["table", "tree", "either"]

MOST_TABLE_ROWS = 60
MOST_TREE_ROWS = 500
ROWS_AT_EACH_END = 10
COLUMNS_AT_EACH_END = 15
MOST_CHARACTERS = 80
GAP = "..."
CELL_STYLE = "white-space:pre;padding:0.2em 0.5em"


class _Grid(NamedTuple):
    titles: list[str]
    is_number: list[bool]
    rows: list[list[str]]
    caption: str


def _printable(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        text = text[: MOST_CHARACTERS // 2 - 1] + "~~" + text[1 - MOST_CHARACTERS // 2 :]
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6f}" if value == 0 or 1e-6 <= abs(value) < 1e15 else f"{value:.3e}"
    return "" if value is None else _printable(str(value))


def _as_tree(rows: list[dict[str, Any]], key: str) -> list[tuple[str, dict[str, Any]]]:
    """Each row with its indented label. It goes under the longest path that its own continues."""
    by_path: dict[str | None, list[dict[str, Any]]] = {}
    for row in rows:
        by_path.setdefault(row[key], []).append(row)
    children: dict[str | None, list[str]] = {}
    for path in by_path:
        if path is not None:
            cut = path.rfind("/")
            while cut >= 0 and path[:cut] not in by_path:
                cut = path.rfind("/", 0, cut)
            children.setdefault(path[:cut] if cut >= 0 else None, []).append(path)

    lines = []
    stack = [(path, 0, 0) for path in reversed(children.get(None, []))]
    while stack:
        path, depth, start = stack.pop()
        label = "  " * depth + _printable(path[start:])
        lines += [("" if i else label, row) for i, row in enumerate(by_path[path])]
        stack += [(child, depth + 1, len(path) + 1) for child in reversed(children.get(path, []))]
    return lines + [("(no region)", row) for row in by_path.get(None, [])]


def _grid(frame: _native.Frame, view: View) -> _Grid:
    columns = frame.columns()
    count = len(frame)
    caption = (
        f"{count:,} row{'s' * (count != 1)}, {len(columns):,} column{'s' * (len(columns) != 1)}"
    )
    path = next((title for title, _, is_path in columns if is_path), None)
    head = list(itertools.islice(frame.rows(0), MOST_TREE_ROWS))
    if (
        path is not None
        and count <= MOST_TREE_ROWS
        and (view == "tree" or (view == "either" and len({row[path] for row in head}) == count))
    ):
        columns.sort(key=lambda column: column[0] != path)
        rows = [
            [label, *(_cell(row[title]) for title, _, _ in columns[1:])]
            for label, row in _as_tree(head, path)
        ]
    else:
        is_long = count > MOST_TABLE_ROWS
        if is_long:
            head[ROWS_AT_EACH_END:] = frame.rows(count - ROWS_AT_EACH_END)
        rows = [[_cell(value) for value in row.values()] for row in head]
        if is_long:
            rows.insert(ROWS_AT_EACH_END, [GAP] * len(columns))
    titles = [_printable(title) for title, _, _ in columns]
    is_number = [kind in ("int", "uint", "double") for _, kind, _ in columns]
    if len(columns) > 2 * COLUMNS_AT_EACH_END + 1:
        middle = slice(COLUMNS_AT_EACH_END, -COLUMNS_AT_EACH_END)
        is_number[middle] = [False]
        for cells in [titles, *rows]:
            cells[middle] = [GAP]
    return _Grid(titles, is_number, rows, caption)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) != 0 for c in text)


def as_text(frame: _native.Frame, view: View) -> str:
    grid = _grid(frame, view)
    lines = [grid.titles, *grid.rows] if grid.titles else []
    widths = [max(map(_width, cells)) for cells in zip(*lines, strict=True)]

    def line(cells: list[str]) -> str:
        padded = []
        for text, width, is_number in zip(cells, widths, grid.is_number, strict=True):
            blanks = " " * (width - _width(text))
            padded.append(blanks + text if is_number else text + blanks)
        return " ".join(padded).rstrip()

    return "\n".join([*map(line, lines), f"({grid.caption})"])


def _escaped(text: str) -> str:
    import html  # It takes longer to import than the rest of the package.

    return html.escape(text)


def paragraph(text: str) -> str:
    return f'<p class="tex2jax_ignore mathjax_ignore">{_escaped(text)}</p>'


def as_html(frame: _native.Frame, view: View) -> str:
    grid = _grid(frame, view)

    def line(tag: str, cells: list[str]) -> str:
        parts = (
            f'<{tag} style="{CELL_STYLE};text-align:{"right" if is_number else "left"}">'
            f"{_escaped(text)}</{tag}>"
            for text, is_number in zip(cells, grid.is_number, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    # The classes keep a notebook from typesetting what stands between dollar signs.
    return (
        '<table class="dataframe tex2jax_ignore mathjax_ignore">'
        f"<thead>{line('th', grid.titles)}</thead>"
        f"<tbody>{''.join(line('td', cells) for cells in grid.rows)}</tbody></table>"
        + paragraph(grid.caption)
    )
