#!/usr/bin/env python3
"""Uses the flame graph and the report in headless Chromium: pages_test.py PATH/TO/cali-query."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from browser import Browser

HOSTILE = "</script><b>]]>&"
QUERY = Path(sys.argv.pop(1)).resolve()
REGIONS = "td.region"
SHOWN_FRAMES = ".frame:not(.outside) text"


def write_run(path: Path, size: int, ranks: int = 2) -> None:
    """On rank r, `main` takes 1 s itself, `solve` 1 s, `kernel` size + r, and one more region 2."""
    events: list[dict[str, object]] = []
    for rank in range(ranks):
        work = size + rank
        who = {"pid": rank, "tid": 0}
        events.append({"ph": "M", "name": "process_name", "args": {"mpi.rank": rank}, **who})
        spans = [
            ("main", 0, work + 4),
            ("solve", 1, work + 1),
            ("kernel", 2, work),
            (HOSTILE, work + 2, 2),
        ]
        for name, start, length in spans:
            events.append({"ph": "X", "name": name, "ts": start * 1e6, "dur": length * 1e6, **who})
    metadata = {"size": size, "cluster": "ash", HOSTILE: HOSTILE}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"otherData": metadata, "traceEvents": events}))


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        for size in (3, 9, 20):
            write_run(cls.folder / f"runs/run{size}.json", size)
        cls.browser = Browser("chromium", cls.folder / "browser")
        cls.addClassCleanup(cls.browser.close)

    def show(self, suffix: str, *arguments: str) -> Browser:
        page = self.folder / (self._testMethodName + suffix)
        subprocess.run(
            [QUERY, *arguments, "-o", page], cwd=self.folder, check=True, capture_output=True
        )
        self.browser.open(page)
        return self.browser

    def tearDown(self) -> None:
        self.assertEqual(self.browser.faults, [])
        self.assertEqual(len(self.browser.requests), 1, "the page alone is loaded")
        self.assertEqual(self.browser.texts("b, parsererror"), [])

    def test_flame_graph(self) -> None:
        page = self.show(".svg", "runs/run3.json")
        self.assertEqual(page.texts(SHOWN_FRAMES), ["all", "main", "solve", "kernel", HOSTILE])
        page.point_at(".frame", "kernel")
        self.assertEqual(page.texts("#status"), ["kernel: 7.000 s (46.67%), self 7.000 s"])
        page.click(".frame", "solve")
        self.assertEqual(page.texts(SHOWN_FRAMES), ["all", "main", "solve", "kernel"])
        self.assertEqual(page.evaluate("document.activeElement.getAttribute('width')"), "100%")
        page.press("Escape", "ArrowRight", "Enter")
        self.assertEqual(page.texts(SHOWN_FRAMES), ["all", "main", HOSTILE])
        page.press("Escape", "/", "e", "r")
        self.assertEqual(page.texts(".match text"), ["kernel"])
        self.assertRegex(page.texts("#status")[0], "^Matched: 46.67%")

    def test_one_run(self) -> None:
        page = self.show(".html", "runs/run3.json")
        self.assertEqual(page.texts(REGIONS), ["main", "solve", "kernel", HOSTILE])
        row = page.texts("tr:nth-child(2):has(td.region) td")
        self.assertEqual(row, ["solve", "9 s", "60.0%", "2 s", "2", "4 s", "5 s"])
        self.assertEqual(page.texts(".chart rect"), ["Rank 0: 7 s", "Rank 1: 8 s"])
        self.assertIn(HOSTILE, page.texts("td.wrap"))
        page.click("th button", "Self")
        self.assertEqual(page.texts(REGIONS), ["main", HOSTILE, "solve", "kernel"])
        page.click("button.twist")
        self.assertEqual(page.texts(REGIONS), ["main"])
        page.press("Enter", "Tab", "Enter")
        self.assertEqual(page.texts(REGIONS), ["main", HOSTILE, "solve"])
        page.press("/", "e", "r")
        self.assertEqual(page.texts(REGIONS), ["main", "solve", "kernel"])
        self.assertEqual(page.texts("mark, .match text"), ["kernel", "kernel"])

    def test_iterations(self) -> None:
        head = (
            "__rec=node,id=20,attr=10,data=1,parent=1\n"
            "__rec=node,id=21,attr=8,data=iteration#step,parent=20\n"
            "__rec=node,id=22,attr=8,data=time,parent=20\n"
        )
        records = "".join(f"__rec=ctx,attr=21=22,data={pair}\n" for pair in ("0=1", "1=2", "1=3"))
        (self.folder / "loop.cali").write_text(head + records)
        page = self.show(".html", "loop.cali")
        self.assertEqual(page.texts(".chart circle"), ["Iteration 0: 1 s", "Iteration 1: 5 s"])

    def test_many_runs(self) -> None:
        page = self.show(".html", "runs")
        self.assertEqual(page.texts(".scroll")[0][:11], "Runtimesize")
        page.click("th button", "size")
        self.assertEqual(page.texts("td a"), ["run20.json", "run9.json", "run3.json"])
        page.click(".chart circle", "run9")
        self.assertEqual(page.texts("h1"), ["runs/run9.json"])
        page.click("a", "←")
        page.press("/", "=", "2", "0")
        self.assertEqual(page.texts("td a"), ["run20.json"])
        page.click("td a")
        self.assertIn("41 s", page.texts("td"))

    def test_comparison(self) -> None:
        page = self.show(".html", "--baseline", "runs/run3.json", "runs/run9.json")
        self.assertEqual(page.texts(".slower3 text"), ["all", "main", "solve", "kernel"])
        self.assertEqual(page.texts(".same text"), [HOSTILE])
        row = page.texts("tr:first-child:has(td.tail) td")
        self.assertEqual(row[:4], ["main / solve / kernel", "7 s", "19 s", "+171.4%"])

    def test_light_and_dark(self) -> None:
        page = self.show(".html", "runs")
        for scheme, colour in [("dark", "rgb(20, 23, 28)"), ("light", "rgb(255, 255, 255)")]:
            page.prefer(scheme)
            self.assertEqual(
                page.evaluate("getComputedStyle(document.body).backgroundColor"), colour
            )


if __name__ == "__main__":
    unittest.main()
