#!/usr/bin/env python3
"""Time every feature through every interface, at three sizes, and rank the results.

Interfaces that the installation lacks are left out. doc/performance.md has the method.
"""

import argparse
import itertools
import os
import re
import resource
import sys
import tempfile
from pathlib import Path

from survey import report
from survey.case import SIZES, Setting
from survey.inputs import Inputs
from survey.queries import Queries
from survey.recording import Recording


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("caliq", type=path, help="the prefix that caliq is installed in")
    parser.add_argument("--caliper", type=path, help="and Caliper, with MPI and Fortran")
    parser.add_argument("--duckdb", type=path, help="the duckdb program")
    parser.add_argument("--python", type=path, help="an interpreter that has caliq and pandas")
    parser.add_argument("--only", default="", help="a regular expression for the cases to run")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--inputs", type=path, help="a directory in which to keep the inputs")
    parser.add_argument("--chart", type=path, help="an SVG file to write")
    options = parser.parse_args()
    # A quarter of this is the room for arguments, and Caliper takes no directory.
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (64 << 20 if most < 0 else most, most))

    results: report.Results = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(options.inputs or scratch)
        inputs = Inputs(Path(), options.caliq / "bin/cali-query")
        setting = Setting(
            options.caliq, options.caliper, options.duckdb, options.python, inputs, Path(scratch)
        )
        for case in itertools.chain(Queries(setting).all(), Recording(setting).all()):
            if re.search(options.only, str(case)):
                results[case] = {size: case.time(SIZES[size]) for size in options.sizes}
                print(case, *map(report.against_peer, results[case].values()), file=sys.stderr)
    report.print_table(results, options.sizes)
    if options.chart:
        report.write_chart(results, options.chart)


if __name__ == "__main__":
    main()
