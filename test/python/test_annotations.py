import os
import shutil
import subprocess
import sys
from pathlib import Path

import caliq
import pytest
from support import CHECKOUT, run, run_python

PROFILE = "spot(output=run.cali)"


def visits(path="run.cali"):
    rows = caliq.query("select path, sum#sum#rc.count as visits where path", path)
    return {row["path"]: row["visits"] for row in rows}


def record(program):
    assert run_python(program, PROFILE).stderr == ""
    return visits()


def test_regions_and_decorators():
    assert record("""
        import caliq, inspect, pickle

        @caliq.region
        def bare(a, b=2):
            "Its own docstring."
            return a + b

        class Solver:
            @caliq.region()
            def step(self): return bare(1, b=3)

            @caliq.region("made")
            @staticmethod
            def make(): return Solver()

        @caliq.region("fails")
        def fails(depth):
            return fails(depth - 1) if depth else 1 / 0

        with caliq.region("main"):
            assert Solver().make().step() == 4
            try:
                fails(1)
            except ZeroDivisionError:
                with pickle.loads(pickle.dumps(caliq.region("läuft"))):
                    pickle.loads(pickle.dumps(bare))(1)
        assert (bare.__doc__, str(inspect.signature(bare))) == ("Its own docstring.", "(a, b=2)")
    """) == {
        "main": 1,
        "main/made": 1,
        "main/Solver.step": 1,
        "main/Solver.step/bare": 1,
        "main/fails": 1,
        "main/fails/fails": 1,
        "main/läuft": 1,
        "main/läuft/bare": 1,
    }


def test_more_names_than_are_kept():
    found = record("""
        import caliq
        with caliq.region("main"):
            for number in [*range(5000)] * 2:
                with caliq.region(f"r{number}"): pass
    """)
    assert found == {"main": 1, **{f"main/r{number}": 2 for number in range(5000)}}


def test_generators_and_coroutines_are_in_their_region_only_while_they_run():
    assert record("""
        import asyncio, caliq

        @caliq.region
        def numbers():
            try:
                assert (yield 1) == "sent"
                yield 2
            finally:
                with caliq.region("cleanup"): pass

        @caliq.region
        async def task(number):
            await asyncio.sleep(0)
            return number

        async def both():
            return await asyncio.gather(task(1), task(2))

        steps = numbers()
        assert (next(steps), steps.send("sent")) == (1, 2)
        with caliq.region("between"): pass
        steps.close()
        assert asyncio.run(both()) == [1, 2]
    """) == {"numbers": 3, "numbers/cleanup": 1, "between": 1, "task": 4}


def test_asynchronous_generators_are_too():
    assert record("""
        import asyncio, caliq

        @caliq.region
        async def numbers():
            try:
                await asyncio.sleep(0)
                assert (yield 1) == "sent"
                yield 2
            finally:
                with caliq.region("cleanup"): pass

        async def main():
            steps = numbers()
            assert (await anext(steps), await steps.asend("sent")) == (1, 2)
            with caliq.region("between"): pass
            await steps.aclose()

        asyncio.run(main())
    """) == {"numbers": 4, "numbers/cleanup": 1, "between": 1}


def test_loops_end_however_they_are_left():
    assert record("""
        import caliq
        kept = caliq.loop("whole", "abc")
        assert (len(kept), list(kept)) == (3, ["a", "b", "c"])
        for item in kept:
            break
        for step in caliq.loop("endless"):
            with caliq.region("body"):
                if step == 4: break
        try:
            with caliq.region("outer"):
                for step in caliq.loop("fails", range(9)):
                    1 / (step - 1)
        except ZeroDivisionError:
            with caliq.region("after"): pass
    """) == {"whole": 4, "endless": 5, "endless/body": 5, "outer": 1, "outer/fails": 2, "after": 1}


def test_globals_keep_their_types():
    record("""
        import caliq, numpy, pathlib
        values = [True, -3, 2**64 - 1, 2**64, 0.5, numpy.int32(4), numpy.float32(1.5), "7", None]
        for number, value in enumerate([*values, pathlib.Path("a/b")]):
            caliq.set_global(f"g{number}", value)
        with caliq.region("main"): pass
    """)
    row = caliq.runs("run.cali")[0]
    expected = [True, -3, 2**64 - 1, str(2**64), 0.5, 4, 1.5, "7", "None", "a/b"]
    assert [repr(row[f"g{number}"]) for number in range(10)] == list(map(repr, expected))


def test_misuse():
    for arguments in [(7,), (None,), ("a", "b"), (dict,)]:
        with pytest.raises(TypeError):
            caliq.region(*arguments)
    with pytest.raises(ValueError, match="null character"):
        caliq.region("a\0b")
    with pytest.raises(caliq.Error, match="did you mean spot"), caliq.recording("spott"):
        pass


def test_recording_a_block():
    run_python("""
        import caliq
        with caliq.region("before"): pass
        with caliq.recording("spot(output=run.cali)"), caliq.region("inside"): pass
        with caliq.region("after"): pass
        assert caliq.query("select path where path", "run.cali")["path"] == ["inside"]
    """)
    assert visits() == {"inside": 1}


def test_flush():
    assert record("""
        import caliq, os
        with caliq.region("main"): pass
        caliq.flush()
        os._exit(0)
    """) == {"main": 1}


def test_a_program_that_only_queries_records_nothing():
    run_python("import caliq; caliq.query('', 'examples/heat.cali')", PROFILE)
    assert not Path("run.cali").exists()


def test_threads():
    assert record("""
        import caliq, concurrent.futures
        with caliq.region("main"), concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(caliq.region("work")(abs), range(1000)))
    """) == {"main": 1, "main/work": 1000}


@pytest.mark.parametrize("method", ["fork", "forkserver", "spawn"])
@pytest.mark.parametrize("parent_annotates", [True, False])
def test_workers_of_multiprocessing_write_their_profiles(method, parent_annotates):
    program = f"""
        import caliq

        @caliq.region
        def work(number): return number

        if __name__ == "__main__":
            if {parent_annotates}: work(0)
            import concurrent.futures, multiprocessing
            context = multiprocessing.get_context("{method}")
            with concurrent.futures.ProcessPoolExecutor(2, context) as pool:
                list(pool.map(work, range(10)))
    """
    run_python(program, "spot")
    total = caliq.query("select sum(sum#sum#rc.count) as visits where path", "*.cali")
    assert total["visits"] == [10 + parent_annotates]


def build_solver(*link):
    Path("solver.cpp").write_text("""
        #include <caliper/cali.h>
        extern "C" void solve(void (*callback)()) { CALI_CXX_MARK_FUNCTION; callback(); }
    """)
    include = f"-I{CHECKOUT}/recorder/include"
    run("g++", "-shared", "-fPIC", include, "solver.cpp", "-o", "solver.so", *link)


def mixed_tree(first):
    return record(f"""
        import ctypes
        if "{first}" == "C++":
            ctypes.CDLL("./solver.so").cali_init()
        import caliq
        with caliq.region("driver"):
            callback = ctypes.CFUNCTYPE(None)(caliq.region("callback")(lambda: None))
            ctypes.CDLL("./solver.so").solve(callback)
    """)


ONE_TREE = {"driver": 1, "driver/solve": 1, "driver/solve/callback": 1}


@pytest.mark.parametrize("first", ["Python", "C++"])
def test_python_and_cpp_form_one_tree(first):
    """The library has a recorder of its own, as it would from another installation."""
    package = Path(caliq.__file__).parent
    shutil.copytree(package.with_suffix(".libs"), "elsewhere/caliq.libs")
    shutil.copytree(package, "elsewhere/lib")
    elsewhere = Path("elsewhere/lib").resolve()
    build_solver(f"-L{elsewhere}", "-l:libcaliper.so.0", f"-Wl,-rpath,{elsewhere}")
    assert mixed_tree(first) == ONE_TREE


def test_a_recorder_on_the_library_path_comes_before_the_wheels():
    package = Path(caliq.__file__).parent
    shutil.copytree(package.with_suffix(".libs"), "elsewhere/caliq.libs")
    shutil.copytree(package, "elsewhere/lib")
    program = "import caliq; caliq.set_global('a', 1); print(open('/proc/self/maps').read())"
    environment = {**os.environ, "LD_LIBRARY_PATH": str(Path("elsewhere/lib").resolve())}
    maps = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert "elsewhere/lib/libcaliper" in maps


def test_python_joins_a_static_recorder():
    archive = CHECKOUT / "build/test/lib/libcaliper.a"
    if not archive.exists():
        pytest.skip("scripts/test builds the static library")
    build_solver(archive, "-lre2", "-lutf8proc", "-lz", "-lzstd")
    assert mixed_tree("C++") == ONE_TREE


def test_the_example():
    report = run(sys.executable, "examples/python/heat.py", config="runtime-report").stderr
    assert [line.split("0.")[0].rstrip() for line in report.splitlines()[1:]] == [
        "main",
        "  initialise",
        "  time steps",
        "    relax",
    ]
