"""One game's snapshots, for its strategies."""

from typing import Any

from cardtable.games.model import Seat, Viewer
from cardtable.tables.snapshot import entry_of, snapshot_of
from cardtable.tables.table import Table
from cardtable.tables.views import AnySnapshot, Snapshot


class Snapshots:
    """Within a round a move changes few fields. Keeping the others saves a third of a strategy's step.

    So the cards are counted when a round begins and when it ends, and not in between.
    """

    def __init__(self) -> None:
        self._basis: object = None
        self._kept: dict[str, Any] = {}

    def of(self, table: Table, seat: Seat) -> AnySnapshot:
        game, state = table.game, table.state
        match = state.match
        if match.status != "playing" or table.closed:
            return snapshot_of(table, Viewer(seat, sees_all=table.status == "finished"))
        viewer = Viewer(seat)
        basis = (table.seats, match.round, match.scores, match.out)
        if basis != self._basis:
            self._basis, self._kept = basis, vars(snapshot_of(table, viewer))
        fields = self._kept.copy()
        fields["version"], fields["active"], fields["you"] = table.version, match.active, seat
        fields["seats"] = [*fields["seats"]]
        fields["state"] = game.view(state, viewer)
        fields["legal_moves"] = game.legal_moves(state, seat)
        fields["last"] = entry_of(table, viewer)
        snapshot: AnySnapshot = object.__new__(Snapshot)
        object.__setattr__(snapshot, "__dict__", fields)
        return snapshot
