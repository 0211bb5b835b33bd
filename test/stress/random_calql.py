"""Seeded inputs, and queries over them."""

import sys
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
from workloads import AS_VALUE, DOUBLE, GLOBAL, INT, NESTED, STRING, UINT, TextFile

REGIONS = ["main", "solve", "io", "halo", "solve.x", "solve-y"]
METRICS = ["bytes", "delta", "seconds"]
KEYS = ["path", "region", "function", "phase", "block", "rank", "label"]
RUN_KEYS = ["cluster", "jobsize", "file"]
LITERALS: dict[str, list[object]] = {
    "region": list(REGIONS),
    "function": ["f", "g"],
    "phase": ["setup", "loop"],
    "label": ["a", "b", "c"],
    "block": [0, 3, 40],
    "rank": [0, 1, 2],
    "bytes": [10, 50_000],
    "delta": [-500, 0, 900],
    "seconds": [0.5, 50],
}
MORE_LITERALS: dict[str, list[object]] = {
    "path": ["main", "main/solve", "io/f"],
    "cluster": ["ash", "elm"],
    "jobsize": [8, 64],
}


def write_run(path: Path, chance: Random, records: int) -> None:
    """Doubles are multiples of 1/8, so that their sums are exact in any order."""
    with path.open("w") as out:
        file = TextFile(out)
        region, function = (file.attribute(name, STRING, NESTED) for name in ("region", "function"))
        phase, block = file.attribute("phase", STRING, 0), file.attribute("block", INT, 0)
        columns = {
            file.attribute("rank", INT, AS_VALUE): lambda: chance.randrange(3),
            file.attribute("label", STRING, AS_VALUE): lambda: chance.choice("abc"),
            file.attribute("bytes", UINT, AS_VALUE): lambda: chance.randrange(100_000),
            file.attribute("delta", INT, AS_VALUE): lambda: chance.randint(-1000, 1000),
            file.attribute("seconds", DOUBLE, AS_VALUE): lambda: chance.randrange(800) / 8,
        }
        for _ in range(records):
            chain = None
            block_level = chance.randrange(5)
            for level in range(chance.randrange(4)):
                if level == block_level:
                    chain = file.node(block, chance.randrange(50), chain)
                if level > 0 and chance.random() < 0.2:
                    chain = file.node(function, chance.choice("fg"), chain)
                else:
                    chain = file.node(region, chance.choice(REGIONS[: 2 + 2 * level]), chain)
            other = chance.choice([None, file.node(phase, "setup"), file.node(phase, "loop")])
            refs = "=".join(str(ref) for ref in (chain, other) if ref)
            present = [column for column in columns if chance.random() < 0.85] or list(columns)
            out.write(
                f"__rec=ctx{',ref=' if refs else ''}{refs},attr={'='.join(map(str, present))},"
                f"data={'='.join(str(columns[column]()) for column in present)}\n"
            )
        size = file.node(file.attribute("jobsize", INT, GLOBAL), chance.choice([8, 64]))
        cluster = file.attribute("cluster", STRING, GLOBAL)
        out.write(f"__rec=globals,ref={file.node(cluster, chance.choice(['ash', 'elm']), size)}\n")


def some(chance: Random, items: list[str], least: int, most: int) -> list[str]:
    return chance.sample(items, chance.randint(least, min(most, len(items))))


def clause(keyword: str, items: list[str]) -> str:
    return f" {keyword} {','.join(items)}" if items else ""


def plain_condition(chance: Random) -> str:
    name = chance.choice(list(LITERALS))
    literal = chance.choice(LITERALS[name])
    signs = "=" if isinstance(literal, str) else "=<>"
    test = f"{name}{chance.choice(signs)}{literal}"
    return chance.choice([name, test, test, f"not {name}", f"not {name}={literal}"])


def condition(chance: Random, depth: int = 0) -> str:
    name, literals = chance.choice(list((LITERALS | MORE_LITERALS).items()))
    kind = chance.randrange(7 if depth < 2 else 6)
    if kind < 2:
        return plain_condition(chance)
    if kind < 4:
        return f"{name}{chance.choice(['=', '!=', '<', '<=', '>', '>='])}{chance.choice(literals)}"
    if kind == 4:
        return f"{name} {chance.choice(['in', 'not in'])} ({literals[0]},{literals[1]})"
    if kind == 5:
        pattern = chance.choice(['like "%so%"', 'like "main/_o"', 'matches "^(io|f)|x$"'])
        return f"{chance.choice(['path', 'region', 'function'])} {pattern}"
    joint = chance.choice([" or ", " and "])
    parts = joint.join(condition(chance, depth + 1) for _ in range(2))
    return f"{chance.choice(['', 'not '])}({parts})"


def shared_query(chance: Random) -> str:
    """One that Caliper answers rightly, though its rows may come in another order."""
    where = clause("where", [plain_condition(chance) for _ in range(chance.randrange(3))])
    let = chance.choice(
        ["", "", "let y=scale(bytes,0.5) ", "let y=scale(seconds,2) if phase=loop "]
    )
    metrics = METRICS + (["y"] if let else [])
    if chance.random() < 0.2:
        listed = ",".join(some(chance, KEYS[1:] + metrics, 1, 4)) if let else "*"
        return f"{let}select {listed}{where} format json"
    calls = [f"{call}({metric})" for call in ("sum", "min", "max") for metric in metrics]
    calls += ["count()", "avg(seconds)", "scale(bytes,2)", "percent_total(seconds)"]
    keys = some(chance, KEYS, 1, 3)
    # Caliper cannot select the path itself.
    shown = [name for key in keys for name in (["region", "function"] if key == "path" else [key])]
    selected = clause("select", [*dict.fromkeys(shown), *some(chance, calls, 1, 3)])
    return f"{let}{selected}{where}{clause('group by', keys)} format json"


def aggregation(chance: Random, names: list[str], metrics: list[str]) -> tuple[str, list[str]]:
    """SELECT with GROUP BY, and the columns that are exact enough to sort by."""
    x, y = chance.choice(metrics), chance.choice(metrics)
    exact = [f"{call}({x})" for call in ("sum", "min", "max", "median", "any", "inclusive_sum")]
    exact += ["count()", f"count_distinct({chance.choice(names)})", f"inclusive_max({y})"]
    exact += [f"argmax({y},{chance.choice(names)})", f"percentile({y},90)"]
    rounded = [f"{call}({y})" for call in ("avg", "variance", "stddev", "percent_total")]
    rounded += [f"ratio({x},{y})", f"inclusive_percent_total({x})", f"max({x}) / avg({y})"]
    keys = some(chance, names, 0, 3)
    calls = some(chance, exact, 1, 3)
    items = keys + [f"{call} as v{i}" for i, call in enumerate(calls)] + some(chance, rounded, 0, 2)
    text = clause("select", items) + clause("group by", chance.choice([keys, keys, []]))
    if chance.random() < 0.15:
        text += f" having v0>{chance.choice([0, 3, 500])}"
    return text, keys + [f"v{i}" for i in range(len(calls))]


def any_query(chance: Random) -> str:
    names, metrics = KEYS + RUN_KEYS, [*METRICS, "block", "jobsize"]
    text = ""
    if chance.random() < 0.3:
        value = chance.choice(["bytes + delta", "truncate(seconds,4)", "first(block,rank)"])
        text = f"let y={value}{chance.choice(['', ' if ' + condition(chance)])},name=leaf()"
        names, metrics = [*names, "y", "name"], [*metrics, "y"]
    text += clause("where", [condition(chance) for _ in range(chance.choice([0, 0, 1, 1, 2]))])
    text += chance.choice(["", "", "", "", "", "", " under solve", " depth 2"])
    if chance.random() < 0.7:
        select, columns = aggregation(chance, names, metrics)
    else:
        columns = some(chance, names + metrics, 1, 4)
        select = chance.choice([clause("select", columns), clause("select", columns), ""])
    text += select
    if chance.random() < 0.4:
        keys = [key + chance.choice(["", " desc"]) for key in some(chance, columns, 1, 2)]
        text += clause("order by", keys)
    if chance.random() < 0.2:
        text += f" limit {chance.choice([1, 7, 300])}"
    if "v0" in columns and chance.random() < 0.15:
        outer = some(chance, [name for name in columns if name != "v0"], 0, 1)
        text = f"from ({text}){clause('select', [*outer, 'max(v0)', 'count()'])}"
    elif "v0" in columns and "rank" not in text and "order" not in text and chance.random() < 0.1:
        text += " pivot rank"
    formats = "table tree json json-split jsonl csv markdown expand cali json(object,split)"
    return f"{text} format {chance.choice(formats.split())}"
