"""The wheel as it is installed."""

import doctest
import importlib.metadata
import inspect
import re
import shutil
import sys
from pathlib import Path

import caliq
import pytest
from support import CHECKOUT, run, run_python

PACKAGE = Path(caliq.__file__).parent


def test_it_is_the_installed_wheel():
    assert PACKAGE.is_relative_to(sys.prefix)
    assert (PACKAGE / "py.typed").exists() and (PACKAGE / "_native.pyi").exists()
    distribution = importlib.metadata.distribution("caliq")
    assert "manylinux" in distribution.read_text("WHEEL")
    assert all("extra ==" in requirement for requirement in distribution.requires)


@pytest.mark.parametrize("tool", ["cali-query", "cali-stat"])
def test_the_tools_are_native(tool):
    path = Path(shutil.which(tool))
    assert path.parent == Path(sys.prefix, "bin")
    assert path.read_bytes().startswith(b"\x7fELF")
    assert run(tool, "--version").stderr == f"caliq {caliq.__version__}\n"


def test_no_library_is_needed():
    run_python("""
        import sys
        sys.modules.update(dict.fromkeys(["numpy", "pandas", "polars", "pyarrow", "hatchet"]))
        import caliq
        result = caliq.query("select count()", "examples/heat.cali")
        assert list(result) == [{"count": 30}] and "30" in result._repr_html_()
        try:
            caliq.to_hatchet("examples/heat.cali")
        except ImportError as error:
            assert "pip install llnl-hatchet" in str(error)
        else:
            sys.exit("no error")
    """)


def test_pandas_and_polars_do_not_need_pyarrow():
    run_python("""
        import sys
        sys.modules["pyarrow"] = None
        import caliq
        result = caliq.query("", "examples/heat.cali")
        assert result.to_pandas().shape == result.to_polars().shape == (30, 5)
    """)


def test_all_that_is_public_has_a_docstring():
    public = [getattr(caliq, name) for name in caliq.__all__ if not name.startswith("_")]
    for owner in [each for each in public if inspect.isclass(each)]:
        public += [member for name, member in vars(owner).items() if not name.startswith("_")]
    assert [each for each in public if not each.__doc__] == []


def test_the_examples_of_the_manual():
    page = CHECKOUT / "doc/python.md"
    blocks = re.findall(r"^```(pycon|python)\n(.*?)^```", page.read_text(), re.M | re.S)
    for kind, code in blocks:
        if kind == "python":
            run_python(code, "runtime-report")
    session = "\n".join(code for kind, code in blocks if kind == "pycon")
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert results.attempted > 10 and results.failed == 0
