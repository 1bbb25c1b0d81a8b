"""A table as one viewer may see it."""

from datetime import UTC, datetime
from typing import Any

import orjson

from cardtable.games.match import team_of
from cardtable.games.model import Viewer
from cardtable.games.moves import Move, move_fields
from cardtable.tables.access import digest
from cardtable.tables.events import TABLE_EVENTS, Charter, SeatSet, tell_table_event
from cardtable.tables.table import Table
from cardtable.tables.views import AnyEntry, AnySnapshot, Conservation, Entry, Fairness, SeatView, Snapshot


def moment(milliseconds: int) -> datetime:
    return datetime.fromtimestamp(milliseconds / 1000, UTC)


def snapshot_of(
    table: Table, viewer: Viewer, has_key: bool = False, cards: Conservation | None = None
) -> AnySnapshot:
    """`cards` is this version's count, if it has been made already."""
    charter, deadline = table.charter, table.deadline
    return Snapshot(
        id=table.id,
        game=charter.game,
        preset=charter.preset,
        access=charter.access,
        version=table.version,
        status=table.status,
        round=table.state.match.round if table.state else 0,
        active=table.active,
        winner=table.winner,
        you=viewer.seat,
        turn_seconds=charter.turn_seconds,
        on_timeout=charter.on_timeout,
        max_timeouts=charter.max_timeouts,
        idle_seconds=charter.idle_seconds,
        bot_delay=charter.bot_delay,
        deadline=None if deadline is None else moment(deadline),
        rematch=table.rematch,
        ref=charter.ref if has_key else None,
        rules=charter.rules,
        seats=seat_views(table, has_key),
        state=table.game.view(table.state, viewer) if table.state else None,
        legal_moves=legal_moves(table, viewer, has_key),
        conservation=cards or count_cards(table),
        fairness=_fairness(table, viewer),
        last=entry_of(table, viewer),
    )


def snapshot_json(
    table: Table, viewer: Viewer, has_key: bool = False, cards: Conservation | None = None
) -> bytes:
    snapshot = snapshot_of(table, viewer, has_key, cards)
    as_sent = {
        "legal_moves": list(map(move_fields, snapshot.legal_moves)),
        "last": entry_fields(snapshot.last),
    }
    return to_json(vars(snapshot) | as_sent)


def seat_views(table: Table, has_key: bool) -> list[SeatView]:
    scores = table.state.match.scores if table.state else {}
    places = table.game.standings(table.state) if table.state else {}
    out, timeouts = table.out, table.clock.timeouts
    return [
        SeatView(
            id=seat.id,
            name=seat.name,
            bot=seat.bot,
            vacant=seat.vacant and seat.id not in out,
            score=scores.get(seat.id, 0),
            out=out.get(seat.id),
            team=team_of(table.charter.rules, index),
            place=places.get(seat.id),
            timeouts=timeouts.get(seat.id, 0),
            ref=seat.ref if has_key else None,
        )
        for index, seat in enumerate(table.seats)
    ]


def legal_moves(table: Table, viewer: Viewer, has_key: bool = False) -> list[Move]:
    if table.closed or table.state is None:
        return []
    if viewer.seat:  # A seat that entered late can read the versions before it did.
        return (
            table.game.legal_moves(table.state, viewer.seat) if viewer.seat in table.state.match.seats else []
        )
    if not (table.is_open or (has_key and table.is_managed)):
        return []
    active_first = sorted(table.seat_ids, key=lambda seat: seat != table.active)
    return [move for seat in active_first for move in table.game.legal_moves(table.state, seat)]


def count_cards(table: Table) -> Conservation | None:
    if table.state is None:
        return None
    expected = table.setup.cards
    found = [card.id for place in table.game.piles(table.state) for card in place]
    ok = len(found) == len(expected) and not expected.ids.difference(found)
    return Conservation(ok=ok, expected=len(expected), found=len(found))


def _fairness(table: Table, viewer: Viewer) -> Fairness:
    charter = table.charter
    # A chosen seed could be guessed from its hash.
    commitment = digest(charter.seed) if viewer.sees_all or not charter.seed_chosen else None
    seed = charter.seed if viewer.sees_all else None
    return Fairness(
        arranged=charter.arranged, commitment=commitment, seed=seed, reseated=list(table.reseated)
    )


def entry_of(table: Table, viewer: Viewer) -> AnyEntry:
    """The entry that made this version. It needs the table's seats, but not its state."""
    game, last, names = table.game, table.last, table.names
    events, sentences = [], []
    for event in last.events:
        if type(event) not in TABLE_EVENTS:
            if shown := game.show(event, viewer):
                events.append(shown)
                sentences.append(game.tell(shown, names))
        elif not isinstance(event, Charter | SeatSet):
            events.append(event)
            sentences.append(tell_table_event(event, table.seats, names))
    return Entry(
        version=table.version,
        at=moment(last.at),
        by=last.by,
        text="Time is up. " * (last.by == "timer") + " ".join(sentences),
        move=last.move and game.show_move(last.move, viewer, last.events),
        events=events,
    )


def entry_fields(entry: AnyEntry) -> dict[str, Any]:
    return {**vars(entry), "move": entry.move and move_fields(entry.move)}


def to_json(value: object) -> bytes:
    """The same JSON as pydantic writes for these dataclasses, in a fraction of the time."""
    return orjson.dumps(value, option=orjson.OPT_UTC_Z)
