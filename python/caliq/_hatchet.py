"""Hatchet's GraphFrame, and the Thicket."""

from __future__ import annotations

import collections
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._ensemble import Ensemble
from ._reading import FilePath, Inputs, Options
from ._result import optional_module

if TYPE_CHECKING:
    import hatchet
    import thicket
    from typing_extensions import Unpack


def to_hatchet(
    path: FilePath,
    *,
    native: bool = False,
    string_attributes: str | Iterable[str] = (),
    node_ordering: bool = True,
    **options: Unpack[Options],
) -> hatchet.GraphFrame:
    """One run as the GraphFrame that ``GraphFrame.from_caliperreader`` gives for its text.

    Args:
        path: An input of any kind, as for `query`, whose options apply too.
        native: Name the columns after the attributes, and not their aliases.
        string_attributes: The text attributes to keep as columns.
        node_ordering: Keep siblings in the order of the input, and not by name.

    Raises:
        Error: The input is bad, or holds several runs.
    """
    ht = optional_module("hatchet", "llnl-hatchet")
    ensemble = Ensemble(path, native, string_attributes, options)
    if len(ensemble.runs) > 1:
        raise _native.Error(f"{path!s}: it holds {len(ensemble.runs)} runs; see to_thicket")
    run = ensemble.runs[0]
    graph, nodes = ensemble.graph(node_ordering)
    titles = ensemble.titles([run])
    inclusive, exclusive = ensemble.metrics(run.schema)
    default = next(iter(inclusive + exclusive), None)
    if "avg#inclusive#sum#time.duration" in titles:
        default = "avg#inclusive#sum#time.duration"
    if "time (inc)" in titles:
        default = "time" if "time" in titles else "time (inc)"
    frame = ensemble.frame(nodes, titles, None, fills=False)
    return ht.GraphFrame(graph, frame, exclusive, inclusive, default, ensemble.metadata(run))


def to_thicket(
    inputs: Inputs,
    *,
    intersection: bool = False,
    fill_perfdata: bool = True,
    node_ordering: bool = False,
    native: bool = False,
    string_attributes: str | Iterable[str] = (),
    **options: Unpack[Options],
) -> thicket.Thicket:
    """Runs as the Thicket that ``Thicket.from_caliperreader`` gives for their text files.

    Args:
        inputs: As for `query`, whose options apply too. Each run in a compact pack is a profile.
        intersection: Keep only the regions that every run has.
        fill_perfdata: Give a run a row of NaN for each region that it lacks.
        node_ordering, native, string_attributes: As for `to_hatchet`.
    """
    tk = optional_module("thicket", "llnl-thicket")
    pd = optional_module("pandas")
    ensemble = Ensemble(inputs, native, string_attributes, options)
    runs = ensemble.runs
    files = _distinct([run.file for run in runs])
    hashes = [tk.Thicket.profile_hasher(file) for file in files]
    if intersection:
        ensemble.keep_common_regions()
    graph, nodes = ensemble.graph(node_ordering)

    # Thicket joins runs in pairs, from a queue. The orders of its lists and columns follow that.
    queue = collections.deque(
        ([index], *ensemble.metrics(runs[index].schema)) for index in _listed_order(inputs, files)
    )
    while len(queue) > 1:
        a, b = queue.popleft(), queue.popleft()
        queue.append((a[0] + b[0], list(set(a[1] + b[1])), list(set(a[2] + b[2]))))
    order, inclusive, exclusive = queue[0]

    metadata = pd.DataFrame(
        [ensemble.metadata(runs[index]) for index in reversed(order)],
        index=pd.Index([hashes[index] for index in reversed(order)], name="profile"),
    )
    titles = ensemble.titles(runs[index] for index in reversed(order))
    return tk.Thicket(
        graph,
        ensemble.frame(nodes, titles, hashes, fills=fill_perfdata and len(runs) > 1),
        list(exclusive),
        list(inclusive),
        metadata=metadata.sort_index(),
        profile=[hashes[index] for index in order],
        profile_mapping=collections.OrderedDict(sorted(zip(hashes, files, strict=True))),
        statsframe=_statistics(graph),
    )


def _statistics(graph: Any) -> Any:
    """Thicket would make this itself, but by hashing the node of every row."""
    pd = optional_module("pandas")
    nodes = list(graph.traverse())
    names = pd.DataFrame({"node": nodes, "name": [node.frame["name"] for node in nodes]})
    return optional_module("hatchet").GraphFrame(graph, names.set_index("node"))


def _distinct(files: list[str]) -> list[str]:
    """A profile is known by its file, but a text file may hold several runs."""
    counts: dict[str, int] = collections.Counter()
    names = []
    for file in files:
        counts[file] += 1
        names.append(file if counts[file] == 1 else f"{file}#{counts[file]}")
    return names


def _listed_order(inputs: Inputs, files: list[str]) -> Iterable[int]:
    """Thicket reads a directory in the order that the file system lists it."""
    if isinstance(inputs, str) and os.path.isdir(inputs):
        listed = {os.path.join(inputs, name): i for i, name in enumerate(os.listdir(inputs))}
        return sorted(range(len(files)), key=lambda index: listed.get(files[index], 0))
    return range(len(files))
