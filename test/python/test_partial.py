import json
import pickle
import random
import sys
from pathlib import Path

import caliq
import pytest
from support import GLOBAL, Attribute, present, run, tool_rows, write_cali


def write_runs(count):
    generator = random.Random(1)
    Path("runs").mkdir()
    for number in range(count):
        records = [
            [
                *generator.choices("abc", k=generator.randint(1, 3)),
                (Attribute("x", "int"), generator.randrange(999)),
            ]
            for _ in range(50)
        ]
        write_cali(f"runs/{number}.cali", records, [(Attribute("size", "int", GLOBAL), number % 3)])


@pytest.mark.parametrize(
    "calql",
    [
        "select path, count(), inclusive_sum(x), median(x), count_distinct(x)",
        "select path, max(x) pivot size",
        "select file, globals(), sum(x) group by file",
        "select file, path, x where x>900",
        "select path, x order by x desc limit 5",
        "select x limit 70",
    ],
)
def test_partials_add_up_in_any_grouping(calql):
    write_runs(11)
    query = pickle.loads(pickle.dumps(caliq.Query(calql)))
    assert query == caliq.Query(calql)
    parts = [pickle.loads(pickle.dumps(query.partial(path))) for path in caliq.files("runs")]
    grouped = (parts[0] + parts[1]) + (parts[2] + caliq.combine(parts[3:]))
    for whole in [sum(parts), caliq.combine(iter(parts)), grouped, query.partial("runs")]:
        assert present(whole.result()) == tool_rows(calql, "runs") != []


def test_warnings_come_with_the_result():
    whole = sum(map(caliq.Query("select sum(tim)").partial, caliq.files("examples/runs")))
    with pytest.warns(caliq.DataWarning, match="no input has an attribute tim") as caught:
        whole.result()
    assert len(caught) == 1


def test_what_cannot_be_combined():
    a, b = (caliq.Query(f"select {name}(time)").partial("examples/runs") for name in ["min", "max"])
    with pytest.raises(caliq.Error, match="another query"):
        a + b
    with pytest.raises(caliq.Error, match="no partial"):
        caliq.combine([])
    with pytest.raises(TypeError, match="not Result"):
        caliq.combine([a, a.result()])


def test_the_dask_example():
    write_runs(100)
    calql = "select size, path, count(), inclusive_sum(x), avg(x), percentile(x, 90)"
    printed = run(sys.executable, "examples/python/dask_query.py", calql, "runs").stdout
    assert list(map(json.loads, printed.splitlines())) == tool_rows(calql, "runs") != []
