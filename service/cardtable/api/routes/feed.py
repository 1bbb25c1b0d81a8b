"""One stream for a program that runs many tables."""

from typing import Annotated

from fastapi import Depends, Header, Query, Response

from cardtable.api.dependencies import Queries, require_api_key
from cardtable.api.problems import STORAGE, problems
from cardtable.api.responses import EventStream
from cardtable.api.routing import Router
from cardtable.api.shapes import event_stream

router = Router(prefix="/v1", tags=["Reading"])

AFTER = "Start right after the message with this `id`. 0 is the beginning."


@router.get(
    "/feed",
    dependencies=[Depends(require_api_key)],
    response_class=EventStream,
    responses={200: event_stream("FeedMessage")} | problems("ApiKeyRequired", "InvalidRequest", *STORAGE),
)
async def stream_feed(
    queries: Queries,
    after: Annotated[str | None, Query(description=AFTER)] = None,
    resumed: Annotated[str, Header(alias="Last-Event-ID", description=AFTER)] = "",
) -> Response:
    """Follow every managed table.

    **Execute only spins here, as the answer never ends.** Use `curl -N`, with the server's API key.
    Server-sent events: one for each version, with a cursor as its `id`. The first has only an `id`.
    """
    return EventStream(await queries.feed(resumed.strip() or after))
