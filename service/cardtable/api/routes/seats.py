"""Who sits where."""

from typing import Annotated

from fastapi import Path, Response

from cardtable.api.dependencies import BareChange, Change, Commands, Edit
from cardtable.api.problems import EDIT, changed, problems
from cardtable.api.responses import documented_headers, snapshot_response
from cardtable.api.routing import Router
from cardtable.api.shapes import NULL, JoinBody, JoinedTable, SeatChangeBody, Snapshot, examples
from cardtable.tables.requests import JoinRequest

router = Router(prefix="/v1/tables/{id}", tags=["Seats"])

Seat = Annotated[str, Path(description="Its letter.", examples=["A"])]
NO_FIELDS = JoinRequest()
SEAT_CHANGED = {200: documented_headers("ETag")} | problems(*EDIT, "NotPlaying", "SeatIsOut", "RateLimited")
CHANGES = examples(
    {"Hand it to a bot": {"bot": "smart"}, "Take it back": {"bot": NULL}, "Free it": {"vacant": True}}
)


@router.post(
    "/join",
    response_model=JoinedTable,
    responses=changed("TableFull", "AlreadySeated", "NotPlaying", "ApiKeyRequired", "RateLimited"),
)
async def join_table(
    call: Change,
    commands: Commands,
    body: Annotated[JoinBody, examples({"With a name": {"name": "Bo"}})] = NO_FIELDS,
) -> Response:
    """Take a seat.

    It needs the invite token, and the answer has the seat's own `token`. Filling the last vacant seat deals.
    With none vacant, the rule `late_join` adds one.
    """
    return snapshot_response(await commands.join(call, body))


@router.post(
    "/start", response_model=Snapshot, responses=changed("TooFewPlayers", "AlreadyStarted", "NotPlaying")
)
async def start_table(call: BareChange, commands: Commands) -> Response:
    """Drop the vacant seats and deal.

    It needs the host token.
    """
    return snapshot_response(await commands.start(call))


@router.patch("/seats/{seat}", response_model=Snapshot, responses=SEAT_CHANGED)
async def change_seat(
    call: Edit, seat: Seat, body: Annotated[SeatChangeBody, CHANGES], commands: Commands
) -> Response:
    """Rename a seat, free it, or hand it to a bot.

    It needs that seat's token, or the host's.
    """
    return snapshot_response(await commands.change_seat(call, seat, body))


@router.delete("/seats/{seat}", response_model=Snapshot, responses=SEAT_CHANGED)
async def remove_seat(call: Edit, seat: Seat, commands: Commands) -> Response:
    """Leave the game for good.

    It needs that seat's token, or the host's. In a lobby it frees the seat.
    """
    return snapshot_response(await commands.remove_seat(call, seat))
