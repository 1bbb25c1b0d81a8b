"""Immutable types that are quick to build. A move makes dozens of them."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")

_UNCHANGED = object()


def _compile(lines: list[str], names: Mapping[str, Any]) -> Any:
    """Generates a function from field names, as `dataclasses` and `namedtuple` themselves do."""
    defined: dict[str, Any] = {}
    exec("\n    ".join(lines), dict(names), defined)
    return defined.popitem()[1]


@dataclass_transform(frozen_default=True, kw_only_default=True)
def frozen(cls: type[T]) -> type[T]:
    """A frozen dataclass with keyword arguments. No slots: orjson writes from `__dict__` fastest."""
    made: Any = dataclass(frozen=True, kw_only=True)(cls)
    if fields(made) and all(field.default_factory is MISSING for field in fields(made)):
        made.__init__ = _quick_init(made)
    return cls


def _quick_init(made: Any) -> Any:
    """Sets the whole `__dict__` at once, where the usual one sets each field."""
    names = [field.name for field in fields(made)]
    pairs = ", ".join(f"{name!r}: {name}" for name in names)
    lines = [f"def __init__(self, *, {', '.join(names)}):", f"_set(self, '__dict__', {{{pairs}}})"]
    init = _compile(lines, {"_set": object.__setattr__})
    for kept in ("__kwdefaults__", "__annotations__", "__qualname__"):
        setattr(init, kept, getattr(made.__init__, kept))
    return init


def quick_replace(cls: type[T]) -> type[T]:
    """Gives a NamedTuple a `_replace` that does the same in a third of the time."""
    made: Any = cls
    parameters = ", ".join(f"{name}=_same" for name in made._fields)
    values = "".join(
        f"self[{index}] if {name} is _same else {name}, " for index, name in enumerate(made._fields)
    )
    lines = [f"def _replace(self, {parameters}):", f"return _new(_cls, ({values}))"]
    made._replace = _compile(lines, {"_same": _UNCHANGED, "_new": tuple.__new__, "_cls": cls})
    return cls
