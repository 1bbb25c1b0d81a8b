"""A user's strategy, named as `module:function`: finding it, and turning its faults into one line."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from typing import Any, NoReturn

from cardtable.client.shapes import Strategy


class StrategyFailed(Exception):
    pass


class _TimeIsUp(BaseException):
    """Not an `Exception`, which a strategy might catch."""


def load_strategy(name: str, seconds: float) -> Strategy:
    """Imports it from the current folder, a file's path or an installed package. It gets `seconds` a move."""
    module_name, _, function_name = name.rpartition(":")
    folder = Path()
    if module_name.endswith(".py") or "/" in module_name:
        path = Path(module_name).expanduser()
        folder, module_name = path.parent, path.stem
    sys.path.insert(0, str(folder.resolve()))
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        raise StrategyFailed(f"{name} cannot be imported: {_describe(error, module_name)}") from None
    source = getattr(module, "__file__", None)
    function: object = module
    for part in function_name.split("."):
        function = getattr(function, part, None)
    if not callable(function):
        raise StrategyFailed(f"{source or module_name} has no function '{function_name}'.")

    guarded = _guarded(function, name, module_name, seconds)
    if callable(observe := getattr(function, "observe", None)):
        vars(guarded)["observe"] = _guarded(observe, f"{name}.observe", module_name, seconds)
    return guarded


def _guarded(
    function: Callable[[Any], Any], name: str, module_name: str, seconds: float
) -> Callable[[Any], Any]:
    def guarded(snapshot: Any) -> Any:
        try:
            with _time_limit(seconds):
                return function(snapshot)
        except _TimeIsUp:
            raise StrategyFailed(f"{name} took more than {seconds:g} s for a move. See --timeout.") from None
        except (Exception, SystemExit) as error:
            raise StrategyFailed(f"{name} raised {_describe(error, module_name)}") from None

    return guarded


def _ring(*_: object) -> NoReturn:
    raise _TimeIsUp


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGALRM, _ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _describe(error: BaseException, module_name: str) -> str:
    """The error, with the last line of the user's own module that led to it."""
    stem = module_name.rpartition(".")[2]
    frames = [frame for frame in extract_tb(error.__traceback__) if Path(frame.filename).stem == stem]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {error}".removesuffix(": ") + place
