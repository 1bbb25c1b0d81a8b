"""Joining, leaving and starting: the changes to who sits where."""

from dataclasses import replace

from cardtable.errors import Refused, invalid
from cardtable.input.fields import read
from cardtable.input.spelling import quote, squash
from cardtable.tables.access import Caller, derive, digest, require_own_seat
from cardtable.tables.changes import append, not_playing
from cardtable.tables.events import SeatChange, SeatChanged, SeatSet
from cardtable.tables.requests import JoinRequest, SeatChangeRequest
from cardtable.tables.table import Table, seats_after


def append_and_deal(table: Table, events: list[object], now: int) -> Table:
    """Adds a version with these events. It also deals if they leave a waiting table with no vacancy."""
    seated = table._replace(seats=seats_after(table.seats, events))
    if table.status != "waiting" or any(seat.vacant for seat in seated.seats):
        return append(table, events, now)
    step = table.game.start(table.setup, seated.seat_ids, seated.first_seat)
    return append(table._replace(state=step.state), [*events, *step.events], now)


def join_token(table: Table, secret: str) -> str:
    return derive(table.charter.salt, secret, "join")


def join(table: Table, body: object, secret: str, now: int) -> Table:
    request = read(JoinRequest, body)
    vacancy = next((seat for seat in table.seats if seat.vacant), None)
    if vacancy is None:
        raise Refused("TableFull", "This table has no vacant seat.")
    if table.status == "finished":
        raise not_playing(table)
    token_hash = digest(join_token(table, secret))
    occupant = replace(vacancy, name=request.name or vacancy.name, vacant=False, token_hash=token_hash)
    return append_and_deal(
        table, [SeatChanged(seat=vacancy.id, change="joined"), SeatSet(occupant=occupant)], now
    )


def start(table: Table, now: int) -> Table:
    if table.state is not None:
        raise Refused("AlreadyStarted", "The cards have been dealt already.")
    if table.closed:
        raise not_playing(table)
    vacant = [seat.id for seat in table.seats if seat.vacant]
    players = len(table.seats) - len(vacant)
    needed = table.game.seat_counts[0] if table.setup.position is None else len(table.seats)
    if players < needed:
        raise Refused("TooFewPlayers", f"This game needs {needed} players, and the table has {players}.")
    table.game.check_deal(table.setup.rules, players, table.setup.cards.values())
    return append_and_deal(table, [SeatChanged(seat=seat, change="dropped") for seat in vacant], now)


def change_seat(table: Table, caller: Caller, seat_name: str, body: object, now: int) -> Table:
    seat = squash(seat_name).upper()
    if seat not in table.seat_ids:
        known = ", ".join(table.seat_ids)
        raise invalid("seat", f"{quote(seat_name)} is not a seat. This table's seats are {known}.")
    require_own_seat(caller, seat)
    request = read(SeatChangeRequest, body)
    if table.rematch and table.status == "finished":
        raise Refused("NotPlaying", "The seats have moved on to the rematch: change them at that table.")
    occupant = table.occupant(seat)
    changes: list[SeatChange] = []
    if request.vacant:
        if table.is_open:
            raise invalid("vacant", "Only a private table has vacant seats.")
        if request.bot:
            raise invalid("vacant", "A seat cannot be both vacant and a bot's.")
        occupant = replace(occupant, name=seat, bot=None, vacant=True, token_hash=None)
        changes.append("left")
    elif isinstance(body, dict) and "bot" in body:
        if request.bot and (rule := table.game.stalling_rule(table.setup.rules)):
            raise invalid(
                "bot", f"Under this table's '{rule}' rule a seat can get stuck, so no bot may play."
            )
        vacant = request.bot is None and occupant.token_hash is None and not table.is_open
        occupant = replace(occupant, bot=request.bot, vacant=vacant)
        changes.append("bot")
    if request.name:
        occupant = replace(occupant, name=request.name)
        changes.append("renamed")
    if not changes:
        raise invalid("body", "Say what changes: name, bot, or vacant set to true.")
    events: list[object] = [SeatChanged(seat=seat, change=change) for change in changes]
    return append_and_deal(table, [*events, SeatSet(occupant=occupant)], now)
