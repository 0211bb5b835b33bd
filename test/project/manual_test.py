#!/usr/bin/env python3
"""Runs the commands of the manual, follows its links, and holds its lists against the tools' own.

manual_test.py BIN. test/README.md says which blocks of a page are run, and how.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("doc/*.md"), ROOT / "test/README.md"])

# The files and programs that the pages speak of.
FURNITURE = """
set -e
program() { printf '#!/bin/sh\\n%s\\n' "$2" >"$1"; chmod +x "$1"; }
program app 'exec annotate +main global=problem_size:48 global=tiles:4 +solve relax -solve -main'
program surrogate 'exec ./app'
program mpirun 'shift 2; exec ranks 2 "$@"'
mkdir old new traces
cp before.cali old; cp before.cali new
cp workflow/survey/surrogate/perfflow.node1.4100.pfw analysis.pfw
cp runs/1.cali runs/7.cali; cp runs/1.cali profile.cali
CALI_CONFIG='event-trace(output=trace.cali)' ./app
cp trace.cali sim.cali; cp trace.cali traces
cali-query trace.cali -o run.cali -q 'let papi.PAPI_L2_TCM = first(time.duration.ns), mpi.rank = 0'
"""

# These install, build or take minutes.
NOT_RUN = re.compile(
    r"""(\w+=("[^"]*"|\S+) )*"""
    r"(\.?\w+/\S+|apt-get|cd build|cmake|conda|ctest|dpkg|pip|python|spack|sudo)\s"
)


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(), re.M | re.S)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def tidy(text):
    return [line.rstrip() for line in text.rstrip().splitlines()]


def run(command, folder):
    path = os.pathsep.join([str(BIN), str(folder), os.environ["PATH"]])
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder,
        env={**os.environ, "PATH": path, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


class Manual(unittest.TestCase):
    def furnished_folder(self):
        folder = tempfile.mkdtemp(prefix="caliq-test-")
        self.addCleanup(shutil.rmtree, folder)
        shutil.copytree(ROOT / "examples", folder, dirs_exist_ok=True)
        self.assert_runs(FURNITURE, folder)
        return folder

    def assert_runs(self, command, folder):
        done = run(command, folder)
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def test_sessions_print_what_they_show(self):
        steps = [
            (page, step)
            for page in PAGES
            for block in blocks(page, "console")
            for step in re.split(r"^\$ ", block, flags=re.M)[1:]
        ]
        self.assertGreater(len(steps), 15)
        for page, step in steps:
            command, _, shown = step.replace("\n> ", "\0").partition("\n")
            with self.subTest(page=page.name, command=command):
                printed = self.assert_runs(command.replace("\0", "\n"), ROOT / "examples")
                self.assertEqual(tidy(printed), tidy(shown))

    def test_commands_succeed(self):
        count = 0
        for page in PAGES:
            script = "".join(blocks(page, "sh")).replace("\\\n", "")
            commands = [line for line in script.splitlines() if not NOT_RUN.match(line + " ")]
            commands += re.findall(r"\| `(cali-query [^`]* [^`]*)`", prose(page))
            commands += [f"cali-query run.cali -q '{query}'" for query in blocks(page, "sql")]
            if not (BIN / "ranks").exists():
                commands = [command for command in commands if "mpirun" not in command]
            folder = self.furnished_folder() if commands else None
            for command in commands:
                with self.subTest(page=page.name, command=command):
                    printed = self.assert_runs(command, folder)
                    # The recorder leaves the status alone. A machine may lack counters.
                    self.assertNotRegex(printed, r"(?m)^(\S+: warning:|caliq: (?!.*PAPI))")
                    count += 1
        self.assertGreater(count, 25)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
                name, _, anchor = link.partition("#")
                target = page.parent / name if name else page
                with self.subTest(page=page.name, link=link):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_named_files_exist(self):
        folders = "bench|calql|cmake|examples|format|python|query|recorder|scripts|test|tools"
        for page in PAGES:
            names = re.findall(rf"(?:^|[` ])((?:{folders})/[\w./-]*[\w/])[` \n]", page.read_text())
            missing = [name for name in names if not (ROOT / name).exists()]
            self.assertEqual(missing, [], page.name)

    def test_all_that_the_tools_list_is_described(self):
        for command, pattern, page in [
            ("cali-query --help", r"(--[\w-]+)", "cali-query.md"),
            ("cali-query --help let", r"^  (\w+\()", "calql.md"),
            ("cali-query --help select", r"^  (\w+\()", "calql.md"),
            ("cali-query --help format", r"^  ([\w-]+)", "calql.md"),
            ("cali-query --help configs", r"^  ([\w-]+)", "configuration.md"),
        ]:
            names = re.findall(pattern, self.assert_runs(command, ROOT), re.M)
            text = (ROOT / "doc" / page).read_text()
            self.assertGreater(len(names), 5)
            self.assertEqual([name for name in names if f"`{name}" not in text], [], page)


if __name__ == "__main__":
    BIN = Path(sys.argv.pop(1)).resolve()
    unittest.main()
