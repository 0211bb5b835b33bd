#!/usr/bin/env python3
"""Holds includes and CMake targets to the table of folders in doc/architecture.md.

dependencies_test.py TARGETS, where TARGETS is the list that CMakeLists.txt writes.
"""

import re
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEARCH_PATH = [ROOT, ROOT / "format/include", ROOT / "recorder/include"]


def read_table():
    """What each folder may use, from the top of the table down."""
    page = (ROOT / "doc/architecture.md").read_text()
    section = page.split("## Folders\n")[1].split("\n#")[0]
    rows = re.findall(r"^\| `(\w+)/` \|.*\|(.*)\|$", section, re.M)
    return {folder: re.findall(r"`(.+?)`", uses) for folder, uses in rows}


USES = read_table()


def may_use(user, used):
    folder = user.parts[0]
    return any(used.is_relative_to(allowed) for allowed in [folder, *USES[folder]])


def includes_under(folder):
    """Each file with each of the project's headers that it includes."""
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix not in (".c", ".cpp", ".h", ".hpp"):
            continue
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
            found = [base / name for base in [path.parent, *SEARCH_PATH] if (base / name).is_file()]
            if found:
                yield path.relative_to(ROOT), found[0].resolve().relative_to(ROOT)


class Dependencies(unittest.TestCase):
    def assert_allowed(self, pairs, rule):
        pairs = list(pairs)
        self.assertTrue(pairs)
        self.assertEqual([f"{a} uses {b}" for a, b in pairs if not rule(a, b)], [])

    def test_the_table_points_down(self):
        order = list(USES)
        pairs = [(folder, Path(used).parts[0]) for folder in USES for used in USES[folder]]
        self.assert_allowed(pairs, lambda user, used: order.index(user) < order.index(used))

    def test_the_table_has_every_folder(self):
        built = {path.parent.name for path in ROOT.glob("*/CMakeLists.txt")}
        self.assertEqual(built - {"bench", "test"}, set(USES))

    def test_includes(self):
        for folder in USES:
            self.assert_allowed(includes_under(folder), may_use)

    def test_installed_headers_include_only_each_other(self):
        for folder in ("format/include", "recorder/include"):
            self.assert_allowed(includes_under(folder), lambda _, used: used.parts[1] == "include")

    def test_targets(self):
        rows = [line.split("\t") for line in TARGETS.read_text().splitlines()]
        places = {
            target: Path(folder).resolve().relative_to(ROOT) / target for target, folder, _ in rows
        }
        pairs = [
            (places[target], places[linked])
            for target, _, links in rows
            for linked in re.findall(r"[\w-]+", links)
            if places[target].parts[0] in USES and linked in places
        ]
        self.assert_allowed(pairs, may_use)


if __name__ == "__main__":
    TARGETS = Path(sys.argv.pop(1))
    unittest.main()
