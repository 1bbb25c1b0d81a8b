"""Query parameters, and the answers that are not snapshots."""

from typing import Annotated, Literal

from pydantic import Field

from cardtable.catalog import PresetInfo
from cardtable.games.immutable import frozen
from cardtable.games.model import Status
from cardtable.input.fields import OMITTED_IF_NULL, spelled
from cardtable.tables.views import TableList as TableList

_Limit = Annotated[int, Field(ge=1, le=1000, description="How many at most.")]


@frozen
class VersionQuery:
    version: Annotated[int | None, Field(ge=0, description="The table as it was at this version.")] = None


@frozen
class SnapshotQuery(VersionQuery):
    after: Annotated[int | None, Field(ge=-1, description="Long poll: wait for the version after this.")] = (
        None
    )
    wait: Annotated[
        float,
        Field(
            ge=0, le=60, allow_inf_nan=False, description="Seconds until a long poll gives the current one."
        ),
    ] = 30


@frozen
class EventsQuery:
    after: Annotated[int, Field(ge=-1, description="Start right after this version.")] = -1
    limit: _Limit = 200


@frozen
class StreamQuery:
    after: Annotated[int | None, Field(ge=-1, description="Start right after this version.")] = None
    token: Annotated[str | None, Field(description="For EventSource, which cannot send a header.")] = None


@frozen
class ListingQuery:
    status: Annotated[Status, spelled(Status)] | None = None
    cursor: Annotated[str | None, Field(description="The `next` of the page before.")] = None
    limit: _Limit = 200


@frozen
class PresetList:
    presets: tuple[PresetInfo, ...]


@frozen
class Health:
    status: Literal["ok"] = "ok"


@frozen
class FieldError:
    field: str
    message: str


@frozen
class Problem:
    """An RFC 9457 problem document. `code` is stable; `detail` is for people."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    errors: Annotated[list[FieldError] | None, OMITTED_IF_NULL] = None
    version: Annotated[int | None, OMITTED_IF_NULL] = None
    move_index: Annotated[int | None, OMITTED_IF_NULL] = None
