"""A table's set-up and moves, as a body that creates the same game again."""

from typing import Any

from cardtable.errors import Refused
from cardtable.tables.access import ANYONE, MANAGER, Caller
from cardtable.tables.table import RECORD_FORMAT, Table


def require_record(latest: Table, caller: Caller) -> None:
    if caller not in (ANYONE, MANAGER) and latest.status != "finished":
        raise Refused("Forbidden", "A record shows every card, so a private table gives it once finished.")


def record_of(table: Table, standing_moves: list[dict[str, Any]]) -> dict[str, Any]:
    charter, seats = table.charter, table.final_seats or table.seats
    record = {
        "format": RECORD_FORMAT,
        "preset": charter.record_preset,
        "access": "open",
        "rules": charter.rules,
        "seats": [{"id": seat.id, "name": seat.name} for seat in seats if seat.entered is None],
        "first_seat": table.first_seat,
        "seed": charter.seed,
    }
    if charter.position is not None:
        record["position"] = charter.position
    elif charter.deck is not None:
        record["deck"] = charter.deck
    if charter.shuffle:
        record["shuffle"] = True
    return record | {"moves": standing_moves}
