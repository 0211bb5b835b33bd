import gc
import math
import pickle
import random

import caliq
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import Attribute, run, write_cali

TYPES = ["int", "uint", "double", "bool", "string"]


def rows_by_library(result):
    table = result.to_arrow()
    table.validate(full=True)
    frame = result.to_pandas().astype(object)
    pq.write_table(table, "result.parquet")
    from_duckdb = duckdb.sql("select * from result")
    return {
        "dicts": list(result),
        "pickle": list(pickle.loads(pickle.dumps(result))),
        "arrow": table.to_pylist(),
        "pandas": frame.where(frame.notna(), None).to_dict("records"),
        "polars": result.to_polars().to_dicts(),
        "duckdb": [
            dict(zip(from_duckdb.columns, row, strict=True)) for row in from_duckdb.fetchall()
        ],
        "parquet": pq.read_table("result.parquet").to_pylist(),
    }


def assert_everywhere(result, expected):
    for library, rows in rows_by_library(result).items():
        assert rows == expected, library


def random_value(generator, kind):
    return {
        "int": generator.choice([-(2**63), 2**63 - 1, generator.randrange(-5, 5)]),
        "uint": generator.choice([2**64 - 1, 0, generator.randrange(2**60)]),
        "double": generator.choice([math.inf, 0.0, generator.gauss(0, 1e9)]),
        "bool": generator.random() < 0.5,
        "string": generator.choice(["a,b=c", "läufe\n", "<b>", f"t{generator.randrange(400)}"]),
    }[kind]


@pytest.mark.parametrize("seed", range(8))
def test_random_records_reach_every_library(seed):
    generator = random.Random(seed)
    count = [1, 7, 63, 64, 65, 500, 3000, 30_000][seed]
    shares = {kind: generator.choice([0.002, 0.5, 1]) for kind in TYPES}
    records, expected = [], []
    for _ in range(count):
        path = generator.choices(["main", "solve", "io"], k=generator.randrange(1, 4))
        values = {k: random_value(generator, k) for k in TYPES if generator.random() < shares[k]}
        in_node = generator.choice([*TYPES, *[None] * 20])
        records.append(
            [*path, *((Attribute(k, k, int(k != in_node)), v) for k, v in values.items())]
        )
        expected.append({"path": "/".join(path), **dict.fromkeys(TYPES), **values})
    write_cali(
        "data.cali", [*records, [(Attribute(k, k), random_value(generator, k)) for k in TYPES]]
    )
    calql = f"select path, {', '.join(TYPES)} where path"
    assert_everywhere(caliq.query(calql, "data.cali"), expected)

    run("cali-query", "--compact", "data.cali", "-o", "compact.cali")
    assert list(caliq.query(calql, "compact.cali", threads=5)) == expected
    by_path = caliq.query(f"{calql} order by path", "data.cali", memory_limit=100_000)
    assert list(by_path) == sorted(expected, key=lambda row: row["path"])
    assert (
        caliq.query("", "data.cali", threads=1).to_arrow()
        == caliq.query("", "data.cali", threads=7).to_arrow()
    )


def test_column_types():
    values = zip([*TYPES, "addr"], [-1, 2, 0.5, True, "a", "ff"], strict=True)
    write_cali("data.cali", [["main", *((Attribute(k, k), v) for k, v in values)], ["main"]])
    result = caliq.query("", "data.cali")
    text = pa.dictionary(pa.int32(), pa.string())
    arrow = [text, pa.int64(), pa.uint64(), pa.float64(), pa.bool_(), text, pa.uint64()]
    assert result.to_arrow().schema.types == pa.schema(result).types == arrow
    pandas = ["category", "Int64", "UInt64", "float64", "boolean", "category", "UInt64"]
    assert list(map(str, result.to_pandas().dtypes)) == pandas
    polars = ["Categorical", "Int64", "UInt64", "Float64", "Boolean", "Categorical", "UInt64"]
    assert list(map(str, result.to_polars().dtypes)) == polars
    assert result["addr"] == [255, None]

    empty = caliq.query(f"select {', '.join(result.columns)} where int=7", "data.cali")
    assert empty.to_arrow().schema.types == arrow
    assert list(map(str, empty.to_pandas().dtypes)) == pandas
    assert_everywhere(empty, [])


@pytest.mark.parametrize(
    ("kinds", "values", "expected"),
    [
        (["int", "uint"], [-1, 2], [-1, 2]),
        (["int", "uint"], [1, 2**64 - 1], [1, 2**64 - 1]),
        (["int", "uint"], [-1, 2**64 - 1], [-1.0, 2.0**64]),
        (["int", "double"], [1, 0.5], [1.0, 0.5]),
        (["int", "string", "bool"], [1, "1", True], ["1", "1", "true"]),
    ],
)
def test_several_types_widen(kinds, values, expected):
    write_cali("data.cali", [[(Attribute("x", k), v)] for k, v in zip(kinds, values, strict=True)])
    result = caliq.query("select x", "data.cali")
    assert list(map(repr, result["x"])) == list(map(repr, expected))
    assert_everywhere(result, [{"x": value} for value in expected])


def test_bytes_that_are_not_utf8_are_spelled_out():
    name = Attribute("n\udcff", "string")
    write_cali("f\udcfe.cali", [["r\udcfd", (name, "\udcc3")], ["r\\xfd", (name, "a\0b")]])
    row = {"file": "f\\xfe.cali", "path": "r\\xfd"}
    result = caliq.query("select file, path, n\udcff", "f*.cali")
    assert_everywhere(result, [{**row, "n\\xff": "\\xc3"}, {**row, "n\\xff": "a\0b"}])


def test_columns_of_which_nothing_is_known():
    with pytest.warns(caliq.DataWarning):
        result = caliq.query("select count(), nothing", "examples/heat.cali")
    assert list(result) == result.to_arrow().to_pylist() == [{"count": 30, "nothing": None}]
    assert result.to_polars().to_dicts() == list(result)
    assert result.to_pandas()["nothing"].isna().all()
    none = caliq.query("where region=none", "examples/heat.cali")
    assert none.to_pandas().shape == none.to_polars().shape == none.to_arrow().shape == (0, 0)
    assert repr(none) == "(0 rows, 0 columns)"


def test_batches_share_the_memory_of_the_result_and_outlive_it():
    count = 2**20 + 100
    x, flag = Attribute("x", "int"), Attribute("flag", "bool")
    write_cali(
        "part.cali",
        [["a", (x, 1), (flag, True)], ["b", (flag, False)], ["b"], ["a", (x, 3)]] * 1000,
    )
    result = caliq.query(f"limit {count}", ["part.cali"] * 263)
    before = pa.total_allocated_bytes()
    batches = list(pa.RecordBatchReader.from_stream(result))
    assert [len(batch) for batch in batches] == [2**20, 100]
    assert pa.total_allocated_bytes() == before
    assert (
        batches[1]["x"].buffers()[1].address == result.to_arrow()["x"].chunk(1).buffers()[1].address
    )
    assert duckdb.sql("select sum(x), count(flag) from result").fetchall() == [(count, count // 2)]
    with pq.ParquetWriter("x.parquet", pa.schema(result)) as writer:
        for batch in batches:
            writer.write_batch(batch)
    assert pq.read_metadata("x.parquet").num_rows == count
    expected = result[-100:]
    del result
    gc.collect()
    assert batches[1].to_pylist() == expected == caliq.query("limit 100", "part.cali")[:]


def test_a_data_frame_is_the_callers_to_change():
    result = caliq.query("", "examples/heat.cali")
    rows, frame = list(result), result.to_pandas()
    frame.iloc[0] = frame.iloc[1]
    frame.loc[2, "mpi.rank"] = pd.NA
    assert frame.iloc[0].tolist() == frame.iloc[1].tolist()
    assert list(result) == rows


def test_indexing():
    result = caliq.query("", "examples/heat.cali")
    rows = list(result)
    assert [result[0], result[-1], result[5:9], result[::-7]] == [
        rows[0],
        rows[-1],
        rows[5:9],
        rows[::-7],
    ]
    with pytest.raises(IndexError):
        result[len(rows)]
    with pytest.raises(KeyError, match="no column 'rank'"):
        result["rank"]


def test_display():
    x = Attribute("x", "double")
    write_cali(
        "data.cali", [["main", "I/O", (x, 1e-9)], ["main", (x, 2)], ["<i>\x1b漢", (x, 3)], [(x, 4)]]
    )
    tree = caliq.query("", "data.cali")
    assert repr(tree).splitlines() == [
        "path                x",
        "main         2.000000",
        "  I/O       1.000e-09",
        "<i>\\x1b漢    3.000000",
        "(no region)  4.000000",
        "(4 rows, 2 columns)",
    ]
    page = tree._repr_html_()
    assert ">  I/O</td>" in page and "&lt;i&gt;" in page and "<i>" not in page
    assert repr(caliq.query("order by x", "data.cali")).splitlines()[1].startswith("main/I/O ")
    long = repr(caliq.query("select x", ["data.cali"] * 1000)).splitlines()
    assert (len(long), long[11].strip(), long[-1]) == (23, "...", "(4,000 rows, 1 column)")
