"""Joining, leaving and starting: the changes to who sits where."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cardtable.errors import Refused, invalid
from cardtable.games.model import Seat
from cardtable.games.moves import Enter, Leave
from cardtable.games.objections import SEAT_IS_OUT
from cardtable.tables.access import Caller, derive, digest, find_seat, require_own_seat
from cardtable.tables.changes import next_version, not_playing, play
from cardtable.tables.events import Occupant, SeatChange, SeatChanged, SeatSet
from cardtable.tables.folding import seats_after
from cardtable.tables.requests import AS_IT_IS, JoinRequest, SeatChangeRequest
from cardtable.tables.table import Table


def seated(table: Table, events: Sequence[object], now: int) -> Table:
    """The version with these events. It also deals if they leave a waiting table with no vacancy."""
    after = table._replace(seats=seats_after(table.seats, events))
    if table.status != "waiting" or any(seat.vacant for seat in after.seats):
        return next_version(table, events, now)
    step = table.game.start(table.setup, after.seat_ids, after.first_seat)
    return next_version(table, [*events, *step.events], now, step.state)


def require_unseated(seats: Iterable[Occupant], ref: str | None) -> None:
    for seat in seats:
        if ref is not None and seat.ref == ref:
            raise Refused("AlreadySeated", f"That ref has seat {seat.id} at this table already.")


def join_token(table: Table, secret: str) -> str:
    return derive(table.charter.salt, secret, "join")


def join(table: Table, request: JoinRequest, secret: str, now: int) -> Table:
    require_unseated(table.seats, request.ref)
    token_hash = digest(join_token(table, secret))
    wanted = request.seat and find_seat(table, request.seat)
    vacancy = next((seat for seat in table.in_play if seat.vacant and wanted in (None, seat.id)), None)
    if vacancy is None and not wanted and table.state and table.game.takes_late_seats(table.setup.rules):
        letter = table.state.match.next_letter
        if letter is None:
            raise Refused("TableFull", "This table has had its last seat, Z.")
        return play(
            table,
            Enter(seat=letter, name=request.name),
            now,
            "client",
            None if table.is_open else token_hash,
            request.ref,
        )
    if vacancy is None:
        raise Refused("TableFull", f"Seat {wanted} is taken." if wanted else "This table has no vacant seat.")
    if table.status == "finished":
        raise not_playing(table)
    occupant = Occupant(
        id=vacancy.id,
        name=request.name or vacancy.name,
        token_hash=token_hash,
        ref=request.ref,
        entered=vacancy.entered,
    )
    changed = SeatChanged(seat=vacancy.id, change="joined", name=vacancy.name)
    return seated(table, [changed, SeatSet(occupant=occupant)], now)


def start(table: Table, now: int) -> Table:
    if table.state is not None:
        raise Refused("AlreadyStarted", "The cards have been dealt already.")
    if table.closed:
        raise not_playing(table)
    vacant = [seat for seat in table.seats if seat.vacant]
    players = len(table.seats) - len(vacant)
    needed = table.game.seat_counts[0] if table.setup.position is None else len(table.seats)
    if players < needed:
        raise Refused("TooFewPlayers", f"This game needs {needed} players, and the table has {players}.")
    if not table.game.fits(table.setup.rules, players):
        teams = table.setup.rules.teams
        raise Refused("TooFewPlayers", f"{players} players do not make {teams} equal teams of at least two.")
    table.game.check_deal(table.setup.rules, players, table.setup.cards.values())
    return seated(
        table, [SeatChanged(seat=seat.id, change="dropped", name=seat.name) for seat in vacant], now
    )


def change_seat(table: Table, caller: Caller, typed: str, request: SeatChangeRequest, now: int) -> Table:
    """Gives the same table if the seat is already as asked."""
    seat = _own_seat(table, caller, typed)
    if table.rematch and table.status == "finished":
        raise Refused("NotPlaying", "The seats have moved on to the rematch: change them at that table.")
    if not (request.name or request.vacant) and request.bot == AS_IT_IS:
        raise invalid("body", "Say what changes: name, bot, or vacant set to true.")
    if seat in table.out and (request.vacant or request.bot != AS_IT_IS):
        raise SEAT_IS_OUT.error(seat, table.active, table.names)
    before = table.occupant(seat)
    after = _as_asked(table, before, request)
    if after == before:
        return table
    changes: list[SeatChange] = []
    if request.vacant and not (before.vacant and request.name):
        changes.append("left")
    elif after.bot != before.bot:
        changes.append("bot")
    if request.name and (after.name != before.name or request.vacant):
        changes.append("renamed")
    events = [SeatChanged(seat=seat, change=change, name=before.name) for change in changes]
    return seated(table, [*events, SeatSet(occupant=after)], now)


def remove_seat(table: Table, caller: Caller, typed: str, now: int) -> Table:
    """In a lobby the seat is freed. After the deal it leaves the game."""
    if table.status == "waiting":
        return change_seat(table, caller, typed, SeatChangeRequest(vacant=True), now)
    return play(table, Leave(seat=_own_seat(table, caller, typed)), now, "client")


def _own_seat(table: Table, caller: Caller, typed: str) -> Seat:
    seat = find_seat(table, typed)
    require_own_seat(caller, seat)
    return seat


def _as_asked(table: Table, occupant: Occupant, request: SeatChangeRequest) -> Occupant:
    if request.vacant:
        if table.is_open:
            raise invalid("vacant", "Only a private table has vacant seats.")
        if request.bot not in (None, AS_IT_IS):
            raise invalid("vacant", "A seat cannot be both vacant and a bot's.")
        occupant = Occupant(id=occupant.id, name=occupant.id, vacant=True, entered=occupant.entered)
    elif request.bot != AS_IT_IS:
        if request.bot and (rule := table.game.stalling_rule(table.setup.rules)):
            raise invalid(
                "bot", f"Under this table's '{rule}' rule a seat can get stuck, so no bot may play."
            )
        vacant = request.bot is None and occupant.token_hash is None and not table.is_open
        occupant = replace(occupant, bot=request.bot, vacant=vacant, ref=None if vacant else occupant.ref)
    return replace(occupant, name=request.name or occupant.name)
