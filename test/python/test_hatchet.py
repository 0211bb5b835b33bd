"""to_hatchet and to_thicket, beside the readers of Hatchet and Thicket themselves."""

import random
from pathlib import Path

import caliq
import pytest
from hatchet import GraphFrame
from pandas.testing import assert_frame_equal
from support import GLOBAL, HIDDEN, VALUE, Attribute, run, write_cali
from thicket import Thicket, stats

TIME = Attribute("sum#time.duration", "double")
CALLS = Attribute("sum#count", "uint", alias="Calls")
BYTES = Attribute("inclusive#bytes", "int")
ORDER = Attribute("min#aggregate.slot", "uint", alias="Node order")
HELPER = Attribute("avg.count#x", "uint", VALUE | HIDDEN)
RANK = Attribute("mpi.rank", "int")


def context(name, value):
    return Attribute(name, "string", 0), value


def write_profile(path, generator, ranks=0, is_spot=False):
    """Some regions have no record, some lack a metric, and without ranks some have several."""
    paths = [tuple(generator.choices("dcba", k=generator.randint(1, 4))) for _ in range(12)]
    keys = [(each, rank) for each in paths for rank in generator.sample(range(ranks), ranks // 2)]
    records = []
    for regions, rank in dict.fromkeys(keys) if ranks else [(each, None) for each in paths]:
        record = [*regions, (TIME, generator.randrange(64) / 8), (CALLS, generator.randrange(9))]
        record += [(ORDER, len(records)), (HELPER, 1)]
        record += [(BYTES, -5)] if generator.random() < 0.9 else []
        record += [(RANK, rank)] if ranks else []
        record += [context("spot.channel", "regionprofile")] if is_spot else []
        records.append(record)
    records.append(
        [(TIME, 1)] if not is_spot else ["a", context("spot.channel", "timeseries"), (TIME, 9)]
    )
    run_globals = [
        (Attribute("size", "int", GLOBAL), generator.randrange(3)),
        (Attribute("tolerance", "double", GLOBAL), 2.0),
        (Attribute("libraries", "string", GLOBAL), "[mpi, m]"),
        (Attribute("levels", "string", GLOBAL), "1"),
        (Attribute("levels", "string", GLOBAL), "2"),
        (
            Attribute(generator.choice(["host", "jobid"]), "string", GLOBAL),
            generator.choice(["x", "17"]),
        ),
    ]
    return write_cali(path, records, run_globals)


def assert_same_data(ours, theirs):
    def nodes(graph):
        return [(node.frame, hash(node), node._depth) for node in graph.traverse()]

    assert type(ours) is type(theirs)
    assert nodes(ours.graph) == nodes(theirs.graph)
    assert_frame_equal(ours.dataframe, theirs.dataframe, check_exact=True)
    for name in ["exc_metrics", "inc_metrics", "default_metric"]:
        assert getattr(ours, name) == getattr(theirs, name)
    assert ours.tree("time") == theirs.tree("time")


def assert_same_as_hatchet(path, **options):
    theirs = GraphFrame.from_caliperreader(path, **options)
    run("cali-query", "--compact", path, "-o", "compact.cali")
    for ours in caliq.to_hatchet(path, **options), caliq.to_hatchet("compact.cali", **options):
        assert_same_data(ours, theirs)
        assert repr(ours.metadata) == repr(theirs.metadata)


@pytest.mark.parametrize("seed", range(12))
def test_graph_frames(seed):
    path = write_profile("run.cali", random.Random(seed), ranks=seed % 3 * 2, is_spot=seed % 2)
    assert_same_as_hatchet(path, native=seed % 5 == 1, node_ordering=seed < 8)


@pytest.mark.parametrize(
    "activities",
    [
        [
            [context("cupti.activity.kind", "kernel"), context("cupti.kernel.name", "axpy")],
            [context("cupti.activity.kind", "memcpy")],
            [context("cupti.activity.kind", "memset")],
        ],
        [
            [
                "|-",
                context("rocm.activity", "KERNEL_DISPATCH_COMPLETE"),
                context("rocm.kernel.name", "axpy"),
            ],
            ["|-", context("rocm.activity", "COPY"), context("rocm.api", "hipMemcpyAsync")],
            ["|-", context("rocm.kernel.name", "axpy")],
            ["|-"],
        ],
        [
            [
                "f",
                context("module#cali.sampler.pc", "libm"),
                context("source.function#cali.sampler.pc", "exp"),
            ]
        ],
    ],
    ids=["CUDA", "ROCm", "samples"],
)
def test_gpu_activities_and_samples(activities):
    records = [["main", *activity, (TIME, 2**i)] for i, activity in enumerate([[], *activities])]
    assert_same_as_hatchet(write_cali("run.cali", records))


def test_string_attributes():
    records = [
        ["main", context("phase", "setup"), (TIME, 1)],
        ["main", "a", context("phase", "run"), (TIME, 2)],
    ]
    assert_same_as_hatchet(write_cali("run.cali", records), string_attributes="phase")


@pytest.mark.parametrize("seed", range(6))
def test_thickets(seed):
    generator = random.Random(seed)
    Path("runs").mkdir()
    count, ranks = [1, 2, 3, 5, 7, 4][seed], [0, 0, 2, 0, 0, 4][seed]
    files = [write_profile(f"runs/{i}.cali", generator, ranks, not ranks) for i in range(count)]
    options = {"fill_perfdata": seed != 3}
    inputs = "runs" if seed == 4 else files
    theirs = Thicket.from_caliperreader(inputs, disable_tqdm=True, **options)
    ours = caliq.to_thicket(inputs, **options)
    assert_same_data(ours, theirs)
    assert_frame_equal(ours.metadata, theirs.metadata)
    assert ours == theirs

    run("cali-query", "--compact", "runs", "-o", "pack.cali")
    packed = caliq.to_thicket("pack.cali", **options)
    assert packed.profile_mapping == theirs.profile_mapping
    assert_frame_equal(packed.dataframe, theirs.dataframe, check_like=True)
    assert_frame_equal(packed.metadata, theirs.metadata, check_like=True)


def test_a_thicket_works():
    ours = caliq.to_thicket("examples/runs")
    stats.mean(ours, ["time"])
    means = caliq.query("let name=leaf() select name, avg(time) as mean", "examples/runs")
    found = dict(ours.statsframe.dataframe[["name", "time_mean"]].to_numpy())
    assert found == pytest.approx({row["name"]: row["mean"] for row in means})
    assert {key: len(part.profile) for key, part in ours.groupby("compiler").items()} == {
        "gcc": 3,
        "clang": 3,
    }
    assert len(ours.filter_metadata(lambda row: row["size"] > 100).profile) == 4
    assert ours.deepcopy() == ours


def test_intersection():
    files = [
        write_cali(f"{name}.cali", [["main", n, (TIME, 1)] for n in name]) for name in ["ab", "bc"]
    ]
    ours = caliq.to_thicket(files, intersection=True)
    theirs = Thicket.from_caliperreader(files, intersection=True, disable_tqdm=True)
    assert ours.graph == theirs.graph
    assert_frame_equal(ours.dataframe, theirs.dataframe[ours.dataframe.columns])


def test_where_hatchet_is_wrong():
    """It leaves a row for each record of a rank, and adds up numbers that are no metrics."""
    size = (Attribute("size", "int", 0), 30)
    write_cali("run.cali", [["main", size, (RANK, rank), (TIME, 1)] for rank in [0, 1, 1]])
    frame = caliq.to_hatchet("run.cali").dataframe
    assert frame[["time", "size"]].to_numpy().tolist() == [[1, 30], [2, 30]]


def test_inputs_that_are_no_single_profile():
    text = Path("examples/runs/1.cali").read_text()
    Path("twice.cali").write_text(text + text)
    assert sorted(caliq.to_thicket("twice.cali").profile_mapping.values()) == [
        "twice.cali",
        "twice.cali#2",
    ]
    with pytest.raises(caliq.Error, match="holds 2 runs"):
        caliq.to_hatchet("twice.cali")
    flat = write_cali("flat.cali", [[(TIME, 1)]])
    with pytest.warns(caliq.DataWarning, match=r"flat\.cali: no record is inside a region"):
        assert len(caliq.to_thicket(["examples/runs", flat]).profile) == 6
    assert len(caliq.to_hatchet("examples/workflow/survey/analysis").graph) > 1
