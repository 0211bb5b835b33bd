import gzip
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import caliq
import pytest
from support import Attribute, present, run, run_python, tool_rows, write_cali

X = Attribute("x", "int")
QUERIES = [
    "",
    "select path, sum(time), count() as calls",
    "select file, *",
    "select region, size, time where size>100 order by time desc limit 7",
    "select path, sum(time) pivot compiler",
    "select file, globals(), sum(time) group by file",
    "select max(t), median(t) from (select file, sum(time) as t)",
    "select path as p, path, count(), size as p",
]


@pytest.mark.parametrize("calql", QUERIES)
def test_rows_are_those_of_the_tool(calql):
    expected = tool_rows(calql, "examples/runs")
    assert expected
    assert present(caliq.query(calql, "examples/runs")) == expected


@pytest.mark.parametrize(
    "path",
    ["examples/before.cali", "examples/workflow/survey/analysis", "examples/workflow/survey"],
)
def test_other_kinds_of_input(path):
    calql = "select path, sum(time)"
    assert present(caliq.query(calql, path)) == tool_rows(calql, path) != []


def test_a_tree_implies_its_path():
    assert list(caliq.query("select sum(time) format tree", "examples/heat.cali")) == list(
        caliq.query("select path, sum(time)", "examples/heat.cali")
    )
    assert len(caliq.query("select sum(time) format table", "examples/heat.cali")) == 1


def test_paths_directories_and_globs():
    for name in ["a/run10.cali", "a/run2.cali", "a/b/run1.cali", "odd[1].cali"]:
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        write_cali(name, [[(X, 1)]])
    Path("z.cali.gz").write_bytes(gzip.compress(Path("a/run2.cali").read_bytes()))

    def files(inputs):
        return caliq.query("select file", inputs)["file"]

    everything = ["a/b/run1.cali", "a/run2.cali", "a/run10.cali"]
    assert files("a") == files("a/**/*.cali") == files("a/**") == files(Path("a")) == everything
    assert files(b"a/run?*.cali") == everything[1:]
    assert files(iter(["z.cali.gz", "odd[1].cali"])) == ["z.cali.gz", "odd[1].cali"]
    with pytest.raises(caliq.Error, match=r"a/\*.json: no file matches"):
        files("a/*.json")
    with pytest.raises(caliq.Error, match="name a file"):
        files([])
    with pytest.raises(TypeError):
        files(7)


@pytest.mark.parametrize(
    ("calql", "path"),
    [("select sum(", "examples/heat.cali"), ("select sun(x)", "examples/heat.cali"), ("", "none")],
)
def test_errors_have_the_message_of_the_tool(calql, path):
    with pytest.raises(caliq.Error) as caught:
        caliq.query(calql, path)
    assert (
        f"cali-query: {caught.value}\n" == run("cali-query", "-q", calql, path, check=False).stderr
    )
    assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args


def test_bad_options():
    with pytest.raises(TypeError, match="'thread'"):
        caliq.query("", "examples/heat.cali", thread=2)
    with pytest.raises(ValueError, match="threads must be"):
        caliq.query("", "examples/heat.cali", threads=-1)
    with pytest.raises(caliq.Error, match="not made of rows"):
        caliq.query("format flamegraph", "examples/heat.cali")


def test_warnings_point_at_the_caller():
    with pytest.warns(caliq.DataWarning, match="did you mean mpi.rank") as caught:
        caliq.query("select path, mpi.rnk", "examples/heat.cali")
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(), pytest.raises(caliq.DataWarning):
        warnings.simplefilter("error")
        caliq.query("select mpi.rnk", "examples/heat.cali")


@pytest.mark.parametrize("padding", [0, 100])
def test_a_bad_value_is_an_error_at_its_line(padding):
    """The wheel compiles a folder as one unit, where a compiler can lose the handler."""
    path = Path(write_cali("bad.cali", [[(X, 5)]]))
    lines = path.read_text().splitlines()
    record = next(line for line in lines if line.startswith("__rec=ctx"))
    path.write_text("\n".join([*lines, record + "?" + " " * padding, ""]))
    with pytest.raises(caliq.Error, match=rf"bad\.cali:{len(lines) + 1}: .* is not a valid"):
        caliq.query("", path)


def test_bad_files_can_be_skipped():
    Path("bad.cali").write_text("nonsense\n")
    inputs = ["bad.cali", write_cali("good.cali", [[(X, 5)]])]
    with pytest.raises(caliq.Error, match=r"bad\.cali"):
        caliq.query("", inputs)
    with pytest.warns(caliq.DataWarning, match=r"bad\.cali.*skipped"):
        assert list(caliq.query("", inputs, skip_bad_files=True)) == [{"x": 5}]


def test_text_and_files_are_those_of_the_tool():
    query = caliq.Query("select sum(time) format tree")
    assert (
        query.text("examples/runs") == run("cali-query", "-q", query.calql, "examples/runs").stdout
    )
    caliq.Query("").write("examples/runs", "ours.svg")
    run("cali-query", "examples/runs", "-o", "tools.svg")
    assert Path("ours.svg").read_bytes() == Path("tools.svg").read_bytes()
    with pytest.raises(caliq.Error, match="would not be compressed"):
        query.write("examples/runs", "tree.gz")


def test_runs():
    assert present(caliq.runs("examples/runs")) == tool_rows("", "-G", "examples/runs")
    assert present(caliq.runs("examples/runs", varying=True)) == tool_rows(
        "", "--runs", "examples/runs"
    )
    assert caliq.runs("examples/runs/1.cali")["file"] == ["examples/runs/1.cali"]
    assert caliq.runs("examples/runs", "where compiler=gcc order by size desc")["size"] == [
        400,
        200,
        100,
    ]


def test_compare():
    old, new = "examples/before.cali", "examples/after.cali"
    slower = caliq.compare(old, new)
    tool = run("cali-query", "--baseline", old, "--fail-above", "5%", new, "-t", check=False)
    assert (slower.regressed, tool.returncode) == (True, 1)
    assert [f"cali-query: {note}" for note in slower.notes] == tool.stderr.splitlines()
    assert present(slower) == tool_rows("", "--baseline", old, "--fail-above", "5%", new)
    assert not caliq.compare(old, new, fail_above=20).regressed
    assert not caliq.compare(old, new, fail_above=None).regressed
    assert not caliq.compare(old, new, "where region=residual").regressed
    assert pickle.loads(pickle.dumps(slower)).notes == slower.notes
    with pytest.raises(TypeError, match="regressed"):
        bool(slower)
    with pytest.raises(caliq.Error, match="fail_above: expected a percentage"):
        caliq.compare(old, new, fail_above="much")


def test_other_threads_run_meanwhile():
    """The query cannot end unless the thread that feeds it gets the GIL."""
    os.mkfifo("pipe")
    data = Path(write_cali("data.cali", [[(X, 1)]] * 50_000)).read_bytes()
    feeder = threading.Timer(0.05, Path("pipe").write_bytes, [data])
    feeder.start()
    assert list(caliq.query("select sum(x)", "pipe")) == [{"sum#x": 50_000}]
    feeder.join()


@pytest.mark.parametrize("is_endless", [True, False], ids=["endless input", "stalled input"])
def test_ctrl_c_interrupts(is_endless):
    lines = Path(write_cali("data.cali", [[(X, 1)]])).read_bytes().splitlines(keepends=True)
    os.mkfifo("pipe")
    program = """if True:
        import caliq, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            caliq.query("select sum(x)", "pipe")
        except KeyboardInterrupt:
            print(caliq.query("select sum(x)", "data.cali")[0])
    """
    child = subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True)
    with open("pipe", "wb", buffering=0) as pipe:
        pipe.write(b"".join(lines))
        child.send_signal(signal.SIGINT)
        if is_endless:
            with pytest.raises(BrokenPipeError):
                while True:
                    pipe.write(lines[-1] * 10_000)
        assert child.communicate(timeout=60)[0] == "{'sum#x': 1}\n"
    assert child.returncode == 0


def test_python_may_end_while_a_daemon_thread_queries():
    os.mkfifo("pipe")
    run_python("""
        import caliq, threading, time

        class SlowToEnd:
            def __del__(self, sleep=time.sleep): sleep(0.1)

        threading.Thread(target=caliq.query, args=("", "pipe"), daemon=True).start()
        writer, slow = open("pipe", "wb"), SlowToEnd()
    """)
