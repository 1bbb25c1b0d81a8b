"""A table's set-up and moves, as a body that creates the same game again."""

from typing import Any

from cardtable.errors import Refused
from cardtable.tables.table import RECORD_FORMAT, Table


def require_record(latest: Table) -> None:
    if not latest.is_open and latest.status != "finished":
        raise Refused("Forbidden", "A record shows every card, so a private table gives it once finished.")


def record_of(table: Table, standing_moves: list[dict[str, Any]]) -> dict[str, Any]:
    charter = table.charter
    record = {
        "format": RECORD_FORMAT,
        "preset": charter.record_preset,
        "access": "open",
        "rules": charter.rules,
        "seats": [{"id": seat.id, "name": seat.name} for seat in table.seats],
        "first_seat": table.first_seat,
        "seed": charter.seed,
    }
    if charter.position is not None:
        record["position"] = charter.position
    elif charter.deck is not None:
        record["deck"] = charter.deck
    return record | {"moves": standing_moves}
