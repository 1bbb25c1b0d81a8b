"""One game, played on the same table layer as the server's, with nothing stored."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from typing import Any, cast, get_args

from cardtable.client.errors import CardtableError, invalid_request
from cardtable.client.shapes import Snapshot, Strategy
from cardtable.client.writing import require_move, write_json
from cardtable.errors import Refused, invalid
from cardtable.games.bots import BotName
from cardtable.games.immutable import frozen
from cardtable.games.model import Seat, Viewer
from cardtable.games.moves import Move, NextRound
from cardtable.input.fields import read
from cardtable.input.spelling import quote, squash
from cardtable.local.dealing import NOW, as_json, first_versions, public_error, read_fields
from cardtable.tables import changes
from cardtable.tables.access import Caller
from cardtable.tables.due import next_due, play_due
from cardtable.tables.record import record_of
from cardtable.tables.snapshot import snapshot_of
from cardtable.tables.table import Table
from cardtable.tables.views import AnySnapshot

BOTS: tuple[str, ...] = get_args(BotName)

Player = str | Strategy

_IGNORED_FIELDS = {"access": None, "turn_seconds": None, "bot_delay": None}


@frozen
class Result:
    """A finished game. `winner` is None if its one round was blocked, or if it ran out of versions."""

    winner: Seat | None
    scores: dict[Seat, int]
    snapshot: Snapshot = field(repr=False)  # The last one, which hides nothing.
    record: dict[str, Any] = field(repr=False)


def play(preset: str, players: Sequence[Player], **fields: Any) -> Result:
    """Plays a game to its end, with no server.

    `players` take the seats A, B, C… Each is "random", "smart", "careless", or a function from its seat's
    snapshot to a move. `fields` are those of a create request, such as `seed`, `rules` or `position`.
    """
    table, moves = play_out(set_up(preset, players, fields), players)
    return Result(
        winner=table.winner,
        scores=dict(table.state.match.scores),
        snapshot=cast(Snapshot, snapshot_of(table, Viewer(sees_all=True))),
        record=json.loads(write_record(table, moves)),
    )


def set_up(preset: str, players: Sequence[Player], fields: Mapping[str, Any]) -> list[Table]:
    """The table's first versions: more than one if `fields` hold moves."""
    _check_players(players)
    seats = _seats(players, as_json(fields.get("seats")), bool(fields.get("moves")))
    try:
        chosen, request = read_fields(preset, {**fields, **_IGNORED_FIELDS, "seats": seats}, "private")
        game = chosen.game
        if rule := game.stalling_rule(read(game.models.rules, request.rules or {}, "rules")):
            raise invalid(f"rules.{rule}", "Under this rule a seat can get stuck. Give it another value.")
        versions = list(first_versions(chosen, request))
    except Refused as refused:
        raise public_error(refused) from None
    if len(versions[-1].seats) != len(players):
        raise invalid_request(
            f"players: The game has {len(versions[-1].seats)} seats, with any that its moves enter. "
            "Give a player for each, and in seats those that are dealt first."
        )
    return [_with_late_bots(table, players) for table in versions]


def _check_players(players: Sequence[Player]) -> None:
    if isinstance(players, str) or not isinstance(players, Sequence):
        raise invalid_request("players: It must be a list, such as ['smart', my_strategy].")
    for player in players:
        if not (squash(player) in BOTS if isinstance(player, str) else callable(player)):
            raise invalid_request(f"players: {quote(player)} is not {', '.join(BOTS)} or a function.")


def _seats(players: Sequence[Player], given: object, may_enter: bool) -> list[object]:
    """`given` seats, such as a record's, lend their ids and names. Further players are for late seats."""
    counts = range(1 if may_enter else len(players), len(players) + 1)
    count = len(players) if given is None else next((count for count in counts if count == given), None)
    seats = given if count is None else [{}] * count
    if not isinstance(seats, list) or len(seats) not in counts:
        raise invalid_request(f"seats: Leave it out, or give one seat for each of {len(players)} players.")
    return [
        seat | {"bot": _bot(player), "vacant": False} if isinstance(seat, dict) else seat
        for seat, player in zip(seats, players, strict=False)
    ]


def _bot(player: Player) -> BotName | None:
    return cast(BotName, squash(player)) if isinstance(player, str) else None


def _with_late_bots(table: Table, players: Sequence[Player]) -> Table:
    seated = zip(table.seats, players, strict=False)
    return table._replace(
        seats=tuple(replace(seat, bot=_bot(player)) if seat.entered else seat for seat, player in seated)
    )


def play_out(versions: Sequence[Table], players: Sequence[Player]) -> tuple[Table, list[Move]]:
    """The finished table and its moves. Every game ends, as a table's last version closes it."""
    table = versions[-1]
    moves = [version.last.move for version in versions if version.last.move]
    by_seat = dict(zip(table.seat_ids, players, strict=True))
    observers = {
        seat: observe
        for seat, player in by_seat.items()
        if callable(observe := getattr(player, "observe", None))
    }
    for version in versions:
        seen = _show(observers, version)
    while table.status != "finished":
        seat = table.active
        if seat is not None and callable(strategy := by_seat[seat]):
            table = _ask(strategy, table, seat, seen.get(seat) or snapshot_of(table, Viewer(seat)))
        elif due := next_due(table):
            table = play_due(table, due, NOW)
        else:
            person = next(occupant.id for occupant in table.in_play if not occupant.bot)
            table = changes.play(table, NextRound(seat=person), NOW, "client")
        moves.append(table.last.move)
        if observers:
            seen = _show(observers, table)
    return table, cast(list[Move], moves)


def _show(observers: Mapping[Seat, Callable[[Any], object]], table: Table) -> dict[Seat, AnySnapshot]:
    seen = {seat: snapshot_of(table, Viewer(seat, table.status == "finished")) for seat in observers}
    for seat, observe in observers.items():
        _call(observe, seen[seat], table, seat)
    return seen


def _call(function: Callable[[Any], Any], snapshot: AnySnapshot, table: Table, seat: Seat) -> Any:
    try:
        return function(snapshot)
    except Exception as error:
        error.add_note(f"{_place(table, seat)} raised this.")
        raise


def _ask(strategy: Strategy, table: Table, seat: Seat, snapshot: AnySnapshot) -> Table:
    offered = list(snapshot.legal_moves)  # The strategy may change its own list.
    move = _call(strategy, snapshot, table, seat)
    for listed in offered:
        if listed is move:  # It needs no reading.
            return changes.play(table, listed, NOW, "client")
    try:
        require_move(move)
        text = write_json(move)
    except CardtableError as error:
        raise CardtableError(error.code, f"{_place(table, seat)} gave no move. {error.detail}") from None
    try:
        return changes.submit_move(table, Caller("seat", seat), json.loads(text), NOW)
    except Refused as refused:
        raise public_error(refused, f"{_place(table, seat)} chose {text}. ") from None


def _place(table: Table, seat: Seat) -> str:
    name = table.names.get(seat, seat)
    who = f"Seat {seat}" if name == seat else f"{name} in seat {seat}"
    return f"{who}, at version {table.version} of the game with seed {table.charter.seed!r},"


def write_record(table: Table, moves: Sequence[Move]) -> str:
    return write_json(record_of(table, []) | {"moves": moves})
