"""A strategy at a server's table, asked and told at the same moments as in a game with no server."""

from contextlib import aclosing
from typing import TYPE_CHECKING

from cardtable.client.errors import CardtableError
from cardtable.client.server import Server
from cardtable.client.shapes import AnyMove, AsyncStrategy, Entry, Snapshot
from cardtable.client.streams import Versions

if TYPE_CHECKING:
    from cardtable.client.asynchronous import AsyncTable

_POLL_SECONDS = 25  # Under the idle limit of common proxies.


async def play_to_end(
    table: "AsyncTable", strategy: AsyncStrategy, server: Server, versions: Versions
) -> Snapshot:
    """Only an observer reads `versions`: a poll would show it every card once bots have ended the game."""
    observe, settle = getattr(strategy, "observe", None), server.wire.settle
    snapshot = await table.snapshot()
    is_key = snapshot.access == "managed" and server.api_key and not table.token
    if not (snapshot.you or snapshot.access == "open" or is_key):
        raise CardtableError("TokenRequired", f"Playing at a {snapshot.access} table needs a seat's token.")
    async with aclosing(versions):
        while True:
            while callable(observe) and versions.after < snapshot.version:
                await settle(observe(await versions.next()))
            if snapshot.status == "finished" or _has_left(snapshot):
                return snapshot
            seats = _own_seats(snapshot)
            if snapshot.status == "round_over" and seats:
                snapshot = await _send(table, {"type": "next_round", "seat": seats[0]}, snapshot)
            elif snapshot.active not in seats:
                snapshot = await table.wait(snapshot.version, _POLL_SECONDS)
            elif snapshot.legal_moves:
                snapshot = await _send(table, await settle(strategy(snapshot)), snapshot)
            else:
                raise CardtableError("MoveNotAvailable", f"Seat {snapshot.active} has no legal move.")


def _has_left(snapshot: Snapshot) -> bool:
    return any(seat.id == snapshot.you and seat.out == "left" for seat in snapshot.seats)


def _own_seats(snapshot: Snapshot) -> list[str]:
    """The token's seat, or with no token every seat, while it is a person's and in play."""
    return [
        seat.id
        for seat in snapshot.seats
        if snapshot.you in (None, seat.id) and not (seat.bot or seat.vacant or seat.out)
    ]


async def _send(table: "AsyncTable", move: AnyMove, seen: Snapshot) -> Snapshot:
    """The move's answer, or the table as it is now if the game has moved on since `seen`."""
    version = seen.version
    while True:
        try:
            return await table.move(move, if_version=version)
        except CardtableError as error:
            if error.code != "VersionConflict":
                raise
        since = [entry async for entry in table.events(version)]
        if not (since and all(_leaves_the_turn(entry, seen.active) for entry in since)):
            return await table.snapshot()
        version = since[-1].version


def _leaves_the_turn(entry: Entry, active: str | None) -> bool:
    """Whether it only changed seats, and did not hand the active one to someone else."""
    return entry.move is None and all(
        event.type == "SeatChanged" and (event.seat != active or event.change == "renamed")
        for event in entry.events
    )
