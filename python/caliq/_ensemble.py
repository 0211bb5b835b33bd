"""The runs that the engine has summed, in the terms of Hatchet and pandas."""

from __future__ import annotations

import collections
import functools
from collections.abc import Iterable, Sequence
from typing import Any

from . import _native
from ._reading import Inputs, Options, find_paths, reading
from ._result import optional_module

DROPPED_COLUMNS = ("Node order", "aggregate.slot")
NO_METRICS = (*DROPPED_COLUMNS, "loop.start_iteration")


def _global_value(text: str) -> Any:
    """Hatchet goes by the text of a global, and not by its type."""
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    for brackets in ("[]", "()"):
        if text[:1] + text[-1:] == brackets:
            return tuple(item.strip() for item in text.strip(brackets).split(","))
    return text


class Ensemble:
    def __init__(
        self, inputs: Inputs, native: bool, text_names: str | Iterable[str], options: Options
    ) -> None:
        self._np = optional_module("numpy")
        text_names = [text_names] if isinstance(text_names, str) else list(text_names)
        read = _native.profiles(find_paths(inputs), reading(**options), bool(native), text_names)
        self._read = read
        self._columns = read.columns()
        self._schemas = read.schemas
        self._texts = read.texts
        self._values = list(map(_global_value, self._texts))
        self._regions = read.regions
        self._is_kept = self._np.ones(len(self._regions), bool)
        self.runs = read.runs
        self.metrics = functools.cache(self._metrics)

    def _metrics(self, schema: int) -> tuple[list[str], list[str]]:
        """The inclusive ones, and the exclusive ones."""
        titles = [
            self._columns[index][0] for index, is_metric in self._schemas[schema] if is_metric
        ]
        inclusive = [title for title in titles if "(inc)" in title or "inclusive" in title]
        return inclusive, [title for title in titles if title not in (*inclusive, *NO_METRICS)]

    def titles(self, runs: Iterable[_native.ProfileRun]) -> list[str]:
        """Of the columns of these runs, in order of appearance."""
        titles = []
        for schema, has_ranks in dict.fromkeys((run.schema, run.has_ranks) for run in runs):
            own = [self._columns[index][0] for index, _ in self._schemas[schema]]
            own.insert(int(has_ranks and own[:1] == ["spot.channel"]), "nid")
            titles += [*own, "name"]
        return [title for title in dict.fromkeys(titles) if title not in DROPPED_COLUMNS]

    def metadata(self, run: _native.ProfileRun) -> dict[str, Any]:
        texts, values = self._texts, self._values
        entries = run.globals
        metadata = {texts[name]: values[value] for name, value in entries}
        if len(metadata) < len(entries):
            for name, count in collections.Counter(name for name, _ in entries).items():
                if count > 1:
                    metadata[texts[name]] = [texts[v] for each, v in entries if each == name]
        return {k: list(v) if type(v) is tuple else v for k, v in metadata.items()}

    def keep_common_regions(self) -> None:
        np, count = self._np, len(self._regions)
        pairs = np.unique(self._read.run_of_rows() * count + self._read.region_of_rows())
        self._is_kept = np.bincount(pairs % count, minlength=count) == len(self.runs)
        if not self._is_kept.any():
            raise _native.Error("the runs have no region in common")

    def graph(self, node_ordering: bool) -> tuple[Any, dict[int, Any]]:
        """The graph, and its node for each region."""
        from hatchet.frame import Frame
        from hatchet.graph import Graph
        from hatchet.node import Node

        roots: list[Any] = []
        nodes: dict[int, Any] = {}
        for index, region in enumerate(self._regions):
            if not self._is_kept[index]:
                continue
            parent = nodes.get(region.parent)
            frame = Frame({"type": region.kind, "name": region.name})
            nodes[index] = Node(frame, parent, hnid=index if region.has_records else -1)
            (parent.children if parent else roots).append(nodes[index])
        graph = Graph(roots, node_ordering=node_ordering)
        graph.enumerate_traverse()
        return graph, nodes

    def frame(
        self, nodes: dict[int, Any], titles: list[str], hashes: Sequence[int] | None, fills: bool
    ) -> Any:
        """The rows, sorted by node, profile and rank."""
        np, pd, read = self._np, optional_module("pandas"), self._read
        node_codes = np.full(len(self._regions), -1)
        node_codes[list(nodes)] = list(map(hash, nodes.values()))
        rows = np.flatnonzero(self._is_kept[read.region_of_rows()])
        names = ["node"]
        levels = [pd.Index(sorted(nodes.values(), key=hash), dtype=object)]
        codes = [node_codes[read.region_of_rows()[rows]]]
        if hashes is not None:
            level, of_runs = np.unique(hashes, return_inverse=True)
            names.append("profile")
            levels.append(level)
            codes.append(of_runs[read.run_of_rows()[rows]])
        if any(run.has_ranks for run in self.runs):
            # Records from before MPI started have none, which is NaN and comes last.
            ranks = read.rank_of_rows()[rows]
            ranks = np.where(ranks < 0, np.nan, ranks) if ranks.min() < 0 else ranks
            level, of_rows = np.unique(ranks, return_inverse=True)
            names.append("rank")
            levels.append(level)
            codes.append(of_rows)

        shape = [len(level) for level in levels]
        places = np.ravel_multi_index(codes, shape)
        if fills:
            rows, present = np.full(np.prod(shape), -1), rows
            rows[places] = present
            places = np.arange(len(rows))
        else:
            order = np.argsort(places)
            rows, places = rows[order], places[order]
        index = pd.MultiIndex(levels, np.unravel_index(places, shape), names=names)
        if len(names) == 1:
            index = index.get_level_values(0)
        columns = {}
        for title in titles:
            values = self._column(title, rows)
            # Thicket fills text with None, which pandas would turn into NaN.
            is_filled_text = values.dtype == object and rows.min() < 0
            columns[title] = pd.Series(values, index, object) if is_filled_text else values
        return pd.DataFrame(columns, index, copy=False)

    def _column(self, title: str, rows: Any) -> Any:
        """Its values in these rows; -1 stands for a row that the run lacks."""
        np, pd, read = self._np, optional_module("pandas"), self._read
        take = functools.partial(pd.api.extensions.take, allow_fill=True)
        if title == "nid":
            return take(read.number_of_rows().astype(float), rows)
        if title == "name":
            names = np.array([*(region.name for region in self._regions), None], object)
            return names[take(read.region_of_rows(), rows, fill_value=-1)]
        _, is_text, values = next(column for column in self._columns if column[0] == title)
        if not is_text:
            return take(values, rows)
        # Hatchet gives a tuple where it has summed records, which it does unless they have ranks.
        sets = [tuple(self._texts[text] for text in texts) for texts in read.text_sets]
        choices = [*sets, *(texts[0] if len(texts) == 1 else texts for texts in sets)]
        has_ranks = np.array([run.has_ranks for run in self.runs])[read.run_of_rows()]
        chosen = np.where(values < 0, -1, values + len(sets) * has_ranks)
        objects = pd.Series([*choices, None if rows.min() < 0 else np.nan], dtype=object).to_numpy()
        return objects[take(chosen, rows, fill_value=-1)]
