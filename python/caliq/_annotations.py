"""Annotations for the recorder. `region` itself is native, for speed."""

from __future__ import annotations

import contextlib
import functools
import itertools
import numbers
import types
from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Iterator, Sized
from typing import Any, Generic, TypeVar, overload

from . import _native

T = TypeVar("T")


def restore_region(name: bytes) -> _native.Region:
    return _native.region(name.decode("utf-8", "surrogateescape"))


def decorate_by_name(function: Any) -> Any:
    named = getattr(function, "func", function)  # of a functools.partial
    name = getattr(named, "__qualname__", type(named).__qualname__)
    return decorate(_native.region(name.rpartition("<locals>.")[2]), function)


def decorate(region: _native.Region, function: Any) -> Any:
    import inspect  # It takes longer to import than the rest of the package.

    if isinstance(function, staticmethod | classmethod):
        return type(function)(decorate(region, function.__func__))
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"a region decorates a function, not {function!r}")

    def call(*args: Any, **kwargs: Any) -> Any:
        region.__enter__()  # A with statement would make two bound methods.
        try:
            return function(*args, **kwargs)
        finally:
            region.__exit__()

    def generate(*args: Any, **kwargs: Any) -> Any:
        return (yield from _steps_in(region, function(*args, **kwargs)))

    async def run(*args: Any, **kwargs: Any) -> Any:
        return await _awaitable_steps_in(region, function(*args, **kwargs))

    async def stream(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        items = function(*args, **kwargs)
        step = items.asend(None)
        while True:
            try:
                item = await _awaitable_steps_in(region, step)
            except StopAsyncIteration:
                return
            try:
                step = items.asend((yield item))
            except BaseException as error:  # GeneratorExit too
                step = items.athrow(error)

    wrapper: Callable[..., Any] = call
    if inspect.isgeneratorfunction(function):
        wrapper = generate
    elif inspect.iscoroutinefunction(function):
        wrapper = run
    elif inspect.isasyncgenfunction(function):
        wrapper = stream
    return functools.wraps(function)(wrapper)


def _steps_in(region: _native.Region, steps: Any) -> Generator[Any, Any, Any]:
    """Runs a generator or a coroutine. Others run while it is suspended, so the region ends."""
    resume, argument = steps.send, None
    while True:
        try:
            with region:
                item = resume(argument)
        except StopIteration as stop:
            return stop.value
        try:
            resume, argument = steps.send, (yield item)
        except BaseException as error:  # GeneratorExit too
            resume, argument = steps.throw, error


_awaitable_steps_in = types.coroutine(_steps_in)


class _Loop(Generic[T]):
    """Only the for statement holds the iterator, so leaving that ends the loop at once."""

    def __init__(self, name: str, items: Iterable[T]) -> None:
        self._name = name
        self._items = items

    def __iter__(self) -> Iterator[T]:
        begin, end = _native.begin_iteration, _native.end_iteration
        attribute = _native.begin_loop(self._name)
        try:
            for number, item in enumerate(self._items):
                begin(attribute, number)
                try:
                    yield item
                finally:
                    end(attribute)
        finally:
            _native.end_loop()

    def __len__(self) -> int:
        if not isinstance(self._items, Sized):
            raise TypeError("the items of this loop have no len()")
        return len(self._items)


@overload
def loop(name: str) -> Iterable[int]: ...
@overload
def loop(name: str, items: Iterable[T]) -> Iterable[T]: ...
def loop(name: str, items: Iterable[Any] | None = None) -> Iterable[Any]:
    """Marks a for loop and its iterations: ``for step in caliq.loop("steps", range(100)):``.

    Without `items` it counts from 0 until a break. `loop-report` and `loop.stats` show these.
    """
    return _Loop(name, itertools.count() if items is None else items)


def set_global(name: str, value: object) -> None:
    """Describes the whole run. Booleans and numbers keep their type, and the rest becomes text."""
    if not isinstance(value, bool) and isinstance(value, numbers.Real):
        value = int(value) if isinstance(value, numbers.Integral) else float(value)
    _native.set_global(name, str(value) if value is None else value)


def flush() -> None:
    """Writes the outputs of CALI_CONFIG now. The end of the program does so anyway."""
    _native.flush()


@contextlib.contextmanager
def recording(config: str) -> Iterator[None]:
    """Records a with block by a configuration such as "spot(output=run.cali)", and writes it.

    This is for a notebook, which never ends. It works beside CALI_CONFIG, not in its place.

    Raises:
        Error: The configuration has a mistake.
    """
    channels = _native.Channels(config)
    try:
        channels.start()
        yield
    finally:
        channels.finish()
