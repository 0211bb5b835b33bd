"""The current releases of Hatchet, Thicket and caliper-reader, on what the recorder writes."""

import sys

import caliperreader
import caliq
import pytest
from hatchet import GraphFrame
from pandas.testing import assert_frame_equal
from support import run
from thicket import Thicket

PATHS = ["main", "main/initialise", "main/time steps", "main/time steps/relax"]
# A recipe, its attribute for exclusive time, and Hatchet's column for that.
RECIPES = [
    ("spot", "avg#scale#sum#time.duration.ns", "Avg time/rank (exc)"),
    ("hatchet-region-profile", "sum#sum#time.duration", "time"),
]


def record(recipe, name="run.cali", options=""):
    run(sys.executable, "examples/python/heat.py", config=f"{recipe}(output={name}{options})")
    return name


def times(path):
    rows = caliq.query("select path, sum(time) as time where path", path)
    assert rows["path"] == PATHS
    return {row["path"]: row["time"] for row in rows}


def by_path(column):
    """From the roots down, since the nodes that from_caliper makes do not know their parents."""
    nodes = column.index.get_level_values("node")
    paths = {}
    for node in nodes:
        path = paths.setdefault(node, node.frame["name"])
        paths.update({child: f"{path}/{child.frame['name']}" for child in node.children})
    return {paths[node]: value for node, value in zip(nodes, column, strict=True)}


@pytest.mark.parametrize(("recipe", "attribute", "column"), RECIPES)
def test_caliper_reader(recipe, attribute, column):
    records, run_globals = caliperreader.read_caliper_contents(record(recipe))
    found = {"/".join(each["path"]): float(each[attribute]) for each in records if "path" in each}
    assert found == times("run.cali")
    assert run_globals["size"] == "200"


@pytest.mark.parametrize(("recipe", "attribute", "column"), RECIPES)
def test_hatchet_reads_the_file(recipe, attribute, column):
    theirs = GraphFrame.from_caliperreader(record(recipe))
    assert list(by_path(theirs.dataframe[column]).items()) == list(times("run.cali").items())
    assert theirs.metadata["size"] == 200
    assert_frame_equal(caliq.to_hatchet("run.cali").dataframe, theirs.dataframe)


@pytest.mark.parametrize(("recipe", "attribute", "column"), RECIPES)
@pytest.mark.parametrize("is_compact", [False, True])
def test_hatchet_drives_cali_query(recipe, attribute, column, is_compact):
    path = record(recipe)
    if is_compact:
        run("cali-query", "--compact", path, "-o", path := "compact.cali")
    order = 'min("Node order") as "Node order"'
    calql = f"select path, sum({attribute}) as time, {order} group by path format json-split"
    frame = GraphFrame.from_caliper(path, calql)
    assert list(by_path(frame.dataframe["time"]).items()) == list(times(path).items())
    everything = GraphFrame.from_caliper(path, "select * format json-split")
    assert by_path(everything.dataframe[attribute]) == times(path)


def test_hatchet_reads_json_split():
    record("hatchet-region-profile", "run.json", ",output.format=json-split")
    frame = GraphFrame.from_caliper("run.json")
    assert list(by_path(frame.dataframe["time"])) == PATHS
    assert frame.metadata["size"] == "200"


@pytest.mark.parametrize(("recipe", "attribute", "column"), RECIPES)
def test_thicket(recipe, attribute, column):
    files = [record(recipe, f"{number}.cali") for number in range(3)]
    theirs = Thicket.from_caliperreader(files, disable_tqdm=True)
    for profile, path in theirs.profile_mapping.items():
        assert by_path(theirs.dataframe[column].xs(profile, level="profile")) == times(path)
    assert theirs.metadata["size"].tolist() == [200] * 3
    assert caliq.to_thicket(files) == theirs

    driven = Thicket.from_caliper(files, "select * format json-split", disable_tqdm=True)
    for profile, path in driven.profile_mapping.items():
        assert by_path(driven.dataframe[attribute].xs(profile, level="profile")) == times(path)
