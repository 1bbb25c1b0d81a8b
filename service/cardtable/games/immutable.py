"""Immutable types."""

from dataclasses import dataclass
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, kw_only_default=True)
def frozen(cls: type[T]) -> type[T]:
    """A frozen dataclass with keyword arguments. No slots: orjson writes from `__dict__` fastest."""
    return dataclass(frozen=True, kw_only=True)(cls)


def quick_replace(cls: type[T]) -> type[T]:
    """Generates a NamedTuple's `_replace` from its fields: with the usual one, a step costs 13% more."""
    made: Any = cls
    parameters = ", ".join(f"{name}=_same" for name in made._fields)
    values = "".join(
        f"self[{index}] if {name} is _same else {name}, " for index, name in enumerate(made._fields)
    )
    names: dict[str, Any] = {"_same": object(), "_new": tuple.__new__, "_cls": cls}
    exec(f"def _replace(self, {parameters}): return _new(_cls, ({values}))", names)
    made._replace = names["_replace"]
    return cls
