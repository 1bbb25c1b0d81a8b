"""One game, played on the same table layer as the server's, with nothing stored."""

import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import field
from functools import cache
from typing import Any, cast, get_args

from cardtable.catalog import load_catalog
from cardtable.client.errors import CardtableError, invalid_request
from cardtable.client.shapes import Snapshot, Strategy
from cardtable.client.writing import require_move, write_json
from cardtable.errors import Refused, invalid
from cardtable.games.bots import BotName
from cardtable.games.immutable import frozen
from cardtable.games.model import Seat, Viewer
from cardtable.games.moves import Move, NextRound, move_fields
from cardtable.input.fields import read
from cardtable.input.spelling import quote, squash
from cardtable.tables import changes
from cardtable.tables.access import Caller, digest
from cardtable.tables.creation import Fresh, create
from cardtable.tables.due import next_due, play_due
from cardtable.tables.presets import Presets, read_request
from cardtable.tables.record import record_of
from cardtable.tables.snapshot import snapshot_of
from cardtable.tables.table import Table

BOTS: tuple[str, ...] = get_args(BotName)

_NOW = 0  # No clock, so that a seed gives the same snapshots every time.
_FIXED_FIELDS = {"access": "private", "turn_seconds": None, "bot_delay": 0}


@frozen
class Result:
    """A finished game. `winner` is None if its one round was blocked, or if it ran out of versions."""

    winner: Seat | None
    scores: dict[Seat, int]
    snapshot: Snapshot = field(repr=False)  # The last one, which hides nothing.
    record: dict[str, Any] = field(repr=False)


def play(preset: str, players: Sequence[str | Strategy], **fields: Any) -> Result:
    """Plays a game to its end, with no server.

    `players` take the seats A, B, C… Each is "random", "smart", or a function from its seat's snapshot to a
    move. `fields` are those of a create request, such as `seed`, `rules` or `position`.
    """
    table, moves = play_out(set_up(_built_in_presets(), preset, players, fields), players)
    return Result(
        winner=winner_of(table),
        scores=dict(table.state.match.scores),
        snapshot=cast(Snapshot, snapshot_of(table, Viewer(sees_all=True))),
        record=json.loads(write_record(table, moves)),
    )


@cache
def _built_in_presets() -> Presets:
    return load_catalog().presets


def set_up(
    presets: Presets, preset: str, players: Sequence[str | Strategy], fields: Mapping[str, Any]
) -> list[Table]:
    """The table's first versions: more than one if `fields` hold moves."""
    body = json.loads(write_json({**fields, "preset": preset}))
    seats = _seats(players, body.get("seats"))
    seed = secrets.token_hex(32)
    try:
        chosen, request = read_request(presets, body | _FIXED_FIELDS | {"seats": seats})
        game = chosen.game
        if rule := game.stalling_rule(read(game.models.rules, request.rules or {}, "rules")):
            raise invalid(f"rules.{rule}", "Under this rule a seat can get stuck. Give it another value.")
        table_id = digest(f"table/{seed if request.seed is None else request.seed}")[:32]
        return list(create(chosen, request, Fresh(table_id, seed, salt="", secret=""), _NOW))
    except Refused as refused:
        raise CardtableError(refused.code, refused.detail, None, refused.extra) from None


def _seats(players: Sequence[str | Strategy], given: object) -> list[object]:
    """`given` seats, such as a record's, lend their ids and names."""
    if isinstance(players, str) or not isinstance(players, Sequence):
        raise invalid_request("players: It must be a list, such as ['smart', my_strategy].")
    for player in players:
        if not (squash(player) in BOTS if isinstance(player, str) else callable(player)):
            raise invalid_request(f"players: {quote(player)} is not {', '.join(BOTS)} or a function.")
    seats = [{}] * len(players) if given in (None, len(players)) else given
    if not isinstance(seats, list) or len(seats) != len(players):
        raise invalid_request(f"seats: Leave it out, or give one seat for each of {len(players)} players.")
    return [
        seat | {"bot": None if callable(player) else player, "vacant": False}
        if isinstance(seat, dict)
        else seat
        for seat, player in zip(seats, players, strict=True)
    ]


def play_out(versions: Sequence[Table], players: Sequence[str | Strategy]) -> tuple[Table, list[Move]]:
    """The finished table and its moves. Every game ends, as a table's last version closes it."""
    table = versions[-1]
    moves = [version.last.move for version in versions if version.last.move]
    by_seat = dict(zip(table.seat_ids, players, strict=True))
    while table.status != "finished":
        seat = table.active
        if seat is not None and callable(strategy := by_seat[seat]):
            table = _ask(strategy, table, seat)
        elif due := next_due(table):
            table = play_due(table, due, _NOW)
        else:
            person = next(occupant.id for occupant in table.seats if not occupant.bot)
            table = changes.play(table, NextRound(seat=person), _NOW, "client")
        moves.append(table.last.move)
    return table, cast(list[Move], moves)


def _ask(strategy: Strategy, table: Table, seat: Seat) -> Table:
    try:
        move = strategy(snapshot_of(table, Viewer(seat)))
    except Exception as error:
        error.add_note(f"{_place(table, seat)} raised this.")
        raise
    try:
        require_move(move)
        text = write_json(move)
    except CardtableError as error:
        raise CardtableError(error.code, f"{_place(table, seat)} gave no move. {error.detail}") from None
    try:
        return changes.submit_move(table, Caller("seat", seat), json.loads(text), _NOW)
    except Refused as refused:
        detail = f"{_place(table, seat)} chose {text}. {refused.detail}"
        raise CardtableError(refused.code, detail, None, refused.extra) from None


def _place(table: Table, seat: Seat) -> str:
    name = table.names[seat]
    who = f"Seat {seat}" if name == seat else f"{name} in seat {seat}"
    return f"{who}, at version {table.version} of the game with seed {table.charter.seed!r},"


def winner_of(table: Table) -> Seat | None:
    return None if table.closed else table.state.match.winner


def write_record(table: Table, moves: Sequence[Move]) -> str:
    return write_json(record_of(table, [move_fields(move) for move in moves]))
