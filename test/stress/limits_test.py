#!/usr/bin/env python3
"""Each stated limit refuses within 1 GB and 10 s, and a hostile machine gets the right answer or a
clear error: limits_test.py FOLDER_OF_PROGRAMS."""

import gzip
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(sys.argv.pop(1)).resolve()
MIB = 1 << 20
DEFINITIONS = (
    b"__rec=node,id=20,attr=10,data=256,parent=3\n__rec=node,id=21,attr=8,data=region,parent=20\n"
    b"__rec=node,id=22,attr=10,data=1,parent=5\n__rec=node,id=23,attr=8,data=x,parent=22\n"
    b"__rec=node,id=24,attr=8,data=tag,parent=3\n"
)
RECORD = b"__rec=ctx,attr=23,data=1.5\n"
TAU = b"1 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #"
SUM = ("-e", "-q", "select sum(x)")


def zstd(data, *flags):
    return subprocess.run(
        ["zstd", "-q", *flags], input=data, capture_output=True, check=True
    ).stdout


def cap(more):
    limits = {resource.RLIMIT_AS: 10**9, resource.RLIMIT_CPU: 10, **more}
    for kind, value in limits.items():
        resource.setrlimit(kind, (value, value))


class Case(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write(self, data, name="input"):
        (self.directory / name).write_bytes(data)
        return name

    def start(self, *arguments, program="cali-query", limits=None, **environment):
        threads = ["--threads", "4"] if program == "cali-query" else []
        return subprocess.Popen(
            [PROGRAMS / program, *arguments, *threads],
            cwd=self.directory,
            env={**os.environ, **environment},
            preexec_fn=lambda: cap(limits or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def outcome(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate()
        return process.returncode, out, err[:500]

    def refuses(self, cause, *arguments, **options):
        status, _, err = self.outcome(*arguments, **options)
        self.assertIn(cause, err)
        self.assertEqual(status, 2)

    def gives(self, expected, *arguments, **options):
        self.assertEqual(self.outcome(*arguments, **options), (0, expected, ""))


class Bombs(Case):
    def bombs(self, start, filler):
        """Of 16 GiB, as gzip and as zstd."""
        for pack in (gzip.compress, zstd):
            yield self.write(pack(start) + pack(filler * (4 * MIB // len(filler))) * 4096)

    def test_a_line(self):
        for name in self.bombs(DEFINITIONS + b"__rec=node,id=30,attr=21,data=", b"a"):
            self.refuses("input:6: the line is longer than the limit", name)
            self.refuses("input:6: the line is longer than the limit", "--skip-bad-files", name)

    def test_zeros(self):
        for name in self.bombs(b"", b"\0"):
            self.refuses("this is not a .cali file", name)

    def test_a_json_string_and_number(self):
        for start, filler in ((b'[{"name":"', b"a"), (b'[{"', b"a"), (b'[{"ts":1', b"1")):
            for name in self.bombs(start, filler):
                self.refuses("input:1: ", name)

    def test_json_nesting(self):
        for name in self.bombs(b'[{"args":', b"["):
            self.refuses("nested more than 256 deep", name)

    def test_a_tau_profile(self):
        for name in self.bombs(TAU, b" "):
            self.refuses("the profile is larger than the limit", name)

    def test_a_zstd_window(self):
        self.refuses("too much memory", self.write(zstd(DEFINITIONS, "--long=31")))

    def test_valid_lines_take_little_memory(self):
        name = self.write(zstd(DEFINITIONS + RECORD) + zstd(b"\n" * MIB) * 16)
        self.gives("sum#x=1.5\n", *SUM, name)


class Limits(Case):
    def chain(self, attribute, depth):
        line = b"__rec=node,id=%d,attr=%d,data=a,parent=%d\n"
        nodes = b"".join(line % (31 + n, attribute, 30 + n) for n in range(depth - 1))
        return DEFINITIONS + b"__rec=node,id=30,attr=%d,data=a\n" % attribute + nodes

    def test_depth(self):
        for attribute in (21, 24):
            name = self.write(self.chain(attribute, 1_000_001))
            self.refuses("input:1000006: nodes are nested more than 1000000 deep", *SUM, name)

    def test_depth_of_events(self):
        event = b'{"ph":"B","name":"a","ts":1,"pid":1,"tid":1},\n'
        self.refuses("more than 1000000 deep", *SUM, self.write(b"[" + event * 1_100_000))

    def test_a_deep_chain_is_no_harder_than_its_length(self):
        """Each of these would take minutes, or gigabytes, if it spelled out every path."""
        depth = 150_000
        tag = b"__rec=node,id=25,attr=24,data=t\n"
        records = (b"__rec=ctx,ref=%d=25,attr=23,data=1\n" % (30 + n) for n in range(depth))
        name = self.write(self.chain(21, depth) + tag + b"".join(records))
        for query in (
            "select count() where path=a/a or path>a/b or path in (a,b)",
            "select x order by path format csv",
            "select x,tag order by region desc format json",
            "select path,tag,sum(x) order by path format table",
            "select * format tree",
            "select tag,inclusive_sum(x) under a/a format tree",
            "format json-split",
            "format compact",
            "select sum(x) format flamegraph",
            "from (select path,sum(x) as y) select max(y) format table",
        ):
            status, _, err = self.outcome("-q", query, name, "-o", "/dev/null")
            self.assertEqual((status, err), (0, ""), query)

    def test_entries(self):
        line = b"__rec=ctx,ref" + b"=21" * 40_000 + b",attr" + b"=23" * 40_000 + b",data"
        name = self.write(DEFINITIONS + line + b"=1" * 40_000 + b"\n")
        self.refuses("input:6: a record has more than 65535 entries", name)

    def test_an_attributes_metadata(self):
        definition = b"__rec=node,id=5000,attr=8,data=y,parent=1030\n"
        name = self.write(self.chain(24, 1001) + definition)
        self.refuses("input:1007: an attribute has more than 1000 items of metadata", name)

    def test_a_record_too_large_for_a_compact_block(self):
        line = b"__rec=node,id=%d,attr=21,parent=%d,data="
        start = zstd(DEFINITIONS + b"__rec=node,id=30,attr=21,data=a\n")
        text = zstd(b"a" * 54 * MIB)
        nodes = (zstd(line % (31 + n, 30 + n)) + text + zstd(b"%d\n" % n) for n in range(5))
        name = self.write(start + b"".join(nodes) + zstd(b"__rec=ctx,ref=35\n"))
        status, _, err = self.outcome("--compact", name, "-o", "packed")
        self.assertRegex(err, "256 MiB|out of memory")
        self.assertEqual((status, os.listdir(self.directory)), (2, ["input"]))

    def test_json_metadata(self):
        members = b",".join(b'"%d":1' % n for n in range(70_000))
        for start in (b'{"traceEvents":[],"otherData":{', b'[{"ph":"C","args":{'):
            self.refuses("65535", self.write(start + members + b"}}"))

    def test_queries(self):
        for cause, query in (
            ("limit of 1 MiB", b"select " + b"x," * MIB),
            ("at most 100", b"where " + b"(" * 500_000),
            ("at most 100", b"from (" * 100_000),
            ("at most 1000 operators", b"select x" + b" + x" * 200_000),
            ("pattern is not valid", b'where x matches "((a{999}){999}){999}"'),
        ):
            self.refuses(cause, "-Q", self.write(query), "/dev/null")

    def test_pivot(self):
        records = b"".join(b"__rec=ctx,attr=23,data=%d\n" % n for n in range(300_000))
        name = self.write(DEFINITIONS + records)
        self.refuses("limit of 10000 columns", "-q", "select count() pivot x", name)

    def test_configurations(self):
        for cause, configuration in (
            ("at most 500 parentheses", "spot" + "(" * 100_000),
            ("at most 4 MiB", "load(/dev/zero)"),
            ("pattern is not valid", 'spot(include_regions="regex(((a{999}){999}){999})")'),
        ):
            status, _, err = self.outcome("a", program="annotate", CALI_CONFIG=configuration)
            self.assertIn(cause, err)
            self.assertEqual(status, 0)

    def test_the_recorders_attributes(self):
        for word, recipe in itertools.product(
            ("visit-many", "set-many", "global-many"), ("spot", "event-trace")
        ):
            configuration = f"{recipe}(output=run.cali)"
            status, _, err = self.outcome(
                "a", f"{word}=100000", "a", program="annotate", CALI_CONFIG=configuration
            )
            self.assertIn("at most 65,536 attributes", err)
            self.assertEqual("at most 2,048 attributes" in err, word == "set-many")
            self.assertEqual(status, 0, (word, recipe))
            query = "select sum(first(region.count,sum#sum#rc.count)) as n where region=a"
            self.gives("n=2\n", "-e", "-q", query, "run.cali")

    def test_the_recorders_counters(self):
        events = "+".join(f"E{number}" for number in range(10_000))
        status, _, err = self.outcome(
            "a", program="annotate", CALI_CONFIG=f"spot(papi.counters={events})"
        )
        self.assertEqual(
            (status, err), (0, "caliq: spot does not run: a program can use at most 63 counters\n")
        )

    def test_the_recorders_depth(self):
        status, _, err = self.outcome(
            "1000100[", "+a", "]", program="annotate", CALI_CONFIG="event-trace(output=t.cali)"
        )
        self.assertIn("nested more than 1000000 deep", err)
        self.assertEqual(status, 0)


class Machines(Case):
    RECORDS = 800_000

    def large(self, name="input"):
        return self.write(DEFINITIONS + RECORD * self.RECORDS, name)

    def while_reading(self, change):
        """A full pipe holds the program early in its input."""
        process = self.start("-e", self.large())
        first = process.stdout.readline()
        change(self.directory / "input")
        out, err = first + process.stdout.read(), process.stderr.read()
        process.communicate()
        return process.returncode, out, err

    def test_a_file_that_shrinks(self):
        status, _, err = self.while_reading(lambda path: os.truncate(path, 10 * MIB))
        self.assertIn("input: the file shrank while it was being read", err)
        self.assertEqual(status, 2)

    def test_a_file_that_grows_is_read_as_it_was(self):
        def append(path):
            with path.open("ab") as file:
                file.write(RECORD * 1000 + RECORD[:-3])

        self.assertEqual(self.while_reading(append), (0, "x=1.5\n" * self.RECORDS, ""))

    def test_a_full_disk(self):
        full = {"limits": {resource.RLIMIT_FSIZE: 20}}
        for name in ("out.cali", "out.json", "out.html"):
            self.refuses("File too large", "-q", "select x", self.large(), "-o", name, **full)
        spills = ("--memory-limit", "1M", "input", "-q")
        self.refuses("a temporary file in", *spills, "order by x", **full)
        self.refuses("a temporary file in", *spills, "select median(x)", **full)
        self.assertEqual([path.name for path in self.directory.iterdir()], ["input"])

    def test_few_descriptors(self):
        content = DEFINITIONS + RECORD * 10_000
        for number in range(30):
            self.write(zstd(content) if number % 3 == 0 else content, f"{number}.cali")
        for count in (4, 5, 6, 8):
            limits = {resource.RLIMIT_NOFILE: count}
            status, out, err = self.outcome(*SUM, ".", limits=limits)
            if status != 0:
                self.assertIn("Too many open files", err)
                status, out, err = self.outcome(*SUM, "--skip-bad-files", ".", limits=limits)
            self.assertIn((status, out), [(0, "sum#x=450000\n"), (2, "")], err)
        self.gives("sum#x=450000\n", *SUM, ".", limits={resource.RLIMIT_NOFILE: 16})

    def test_directory_loops(self):
        (self.directory / "a").mkdir()
        self.write(DEFINITIONS + RECORD, "a/run.cali")
        (self.directory / "a/up").symlink_to("..")
        (self.directory / "twin").symlink_to("a")
        (self.directory / "self").symlink_to("self")
        self.gives("sum#x=1.5\n", *SUM, ".")
        (self.directory / "self.cali").symlink_to("self.cali")
        self.refuses("self.cali: cannot open: Too many levels of symbolic links", *SUM, ".")

    def test_a_decimal_comma(self):
        self.write(
            b'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
        )
        subprocess.run(
            ["localedef", "--quiet", "-c", "-i", "./input", "./comma"],
            cwd=self.directory,
            check=False,
        )
        comma = {"LOCPATH": str(self.directory), "LC_NUMERIC": "comma", "LC_ALL": "", "LANG": "C"}
        query = "let y=scale(x,1000.25) select y where x>1.25 format table"
        self.gives(
            "y           \n1500.375000 \n", "-q", query, self.write(DEFINITIONS + RECORD), **comma
        )

        # The recorder lives in programs that adopt the locale.
        query = "select scale(sum#region.count,0.5) as n where path"
        report = f'runtime-report(output=stdout,query="{query}")'
        words = [
            "locale",
            f"config={report},spot(output=p.cali)",
            "start",
            "2001[",
            "a",
            "]",
            "flush",
        ]
        status, out, err = self.outcome(*words, program="annotate", **comma)
        self.assertEqual(
            (status, out.split()[0], out.split()[-1], err), (0, "0,5", "1000.500000", "")
        )
        self.gives("count=1\n", "-e", "-q", "select count() where path,time>0,time<0.5", "p.cali")


if __name__ == "__main__":
    unittest.main()
