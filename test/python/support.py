"""A writer of text .cali files that is independent of caliq's, and ways to run programs."""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[2]
TYPE_NODES = {"int": 1, "uint": 2, "string": 3, "addr": 4, "double": 5, "bool": 6}
VALUE, HIDDEN, NESTED, GLOBAL = 1, 128, 256, 512


class Attribute(NamedTuple):
    name: str
    type: str
    flags: int = VALUE
    alias: str = ""


REGION = Attribute("region", "string", NESTED)


def _escaped(value):
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return re.sub(r"([\\,=])", r"\\\1", text).replace("\n", "\\n")


def write_cali(path, records, run_globals=()):
    """A record is a list of (attribute, value); a plain string stands for a region."""
    lines, ids = [], {}

    def node(attribute, value, parent):
        key = (attribute, _escaped(value), parent)
        if key not in ids:
            ids[key] = 12 + len(ids)
            above = "" if parent is None else f",parent={parent}"
            lines.append(f"__rec=node,id={ids[key]},attr={attribute},data={key[1]}{above}")
        return ids[key]

    def define(attribute):
        parent = TYPE_NODES[attribute.type]
        if attribute.alias:
            parent = node(
                define(Attribute("attribute.alias", "string", 0)), attribute.alias, parent
            )
        return node(8, attribute.name, node(10, attribute.flags, parent))

    def add(kind, entries):
        entries = [(REGION, each) if isinstance(each, str) else each for each in entries]
        chain = None
        for attribute, value in entries:
            if not attribute.flags & VALUE:
                chain = node(define(attribute), value, chain)
        values = [(define(a), _escaped(value)) for a, value in entries if a.flags & VALUE]
        line = f"__rec={kind}" + ("" if chain is None else f",ref={chain}")
        if values:
            line += ",attr=" + "=".join(str(attribute) for attribute, _ in values)
            line += ",data=" + "=".join(value for _, value in values)
        lines.append(line)

    for record in records:
        add("ctx", record)
    if run_globals:
        add("globals", run_globals)
    Path(path).write_bytes("".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"))
    return str(path)


def run(*command, config=None, check=True):
    environment = {**os.environ, **({"CALI_CONFIG": config} if config else {})}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert not check or done.returncode == 0, done.stderr
    return done


def run_python(program, config=None):
    Path("program.py").write_text(textwrap.dedent(program))
    return run(sys.executable, "program.py", config=config)


def tool_rows(calql, *arguments):
    """What cali-query gives."""
    done = run("cali-query", "-q", f"{calql} format jsonl", *arguments, check=False)
    assert done.returncode in (0, 1), done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def present(rows):
    """As in FORMAT jsonl, without what is missing."""
    return [{name: value for name, value in row.items() if value is not None} for row in rows]
