"""Many rows as one JSON value, into a statement or out of it.

The drivers give up the GIL for each row, and then wait to get it back from a busy event loop. One value
also keeps a statement the same for any number of rows, so that it is compiled and planned once.
"""

from collections.abc import Mapping
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Subquery, Text, bindparam, cast, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.expression import literal_column
from sqlalchemy.sql.functions import Function
from sqlalchemy.types import TypeEngine

_ON_POSTGRESQL = {
    "json_each": "jsonb_array_elements(CAST({} AS jsonb))",
    "json_extract": "({} ->> {})",
    "json_array": "json_build_array({all})",
    "json_group_array": "json_agg({})",
}


class _Json(Function[Any]):
    """One of SQLite's functions, which PostgreSQL spells otherwise."""

    inherit_cache = True


@compiles(_Json, "postgresql")
def _on_postgresql(function: _Json, compiler: SQLCompiler, **options: Any) -> str:
    arguments = [compiler.process(argument, **options) for argument in function.clauses]
    if function.name == "json_extract":
        arguments[1] = arguments[1].strip("'$[]")
    return _ON_POSTGRESQL[function.name].format(*arguments, all=", ".join(arguments))


def pack(rows: object) -> str:
    """Raises `TypeError` for half of a surrogate pair."""
    return orjson.dumps(rows, default=tuple).decode()


def unpack(value: str | None) -> list[Any]:
    return orjson.loads(value) if value else []


def incoming(columns: Mapping[str, TypeEngine[Any]]) -> Subquery:
    """The parameter `rows`, which `pack` made of tuples with these columns."""
    row = _Json("json_each", bindparam("rows", type_=Text)).table_valued("value")
    fields = (
        cast(_Json("json_extract", row.c.value, literal_column(f"'$[{index}]'")), kind).label(name)
        for index, (name, kind) in enumerate(columns.items())
    )
    return select(*fields).subquery()


def outgoing(*columns: ColumnElement[Any]) -> ColumnElement[str]:
    """An aggregate of these columns, which `unpack` turns into rows, in no certain order."""
    return cast(_Json("json_group_array", _Json("json_array", *columns)), Text)
