"""Each game's snapshot and entry as concrete types, for the API reference and for parsing answers."""

from typing import Any, Literal, cast

from cardtable.games.game import Game
from cardtable.tables.codec import tagged
from cardtable.tables.events import TablePublicEvent
from cardtable.tables.views import Entry, Snapshot


def _event_type(game: Game[Any]) -> Any:
    return tagged(game.models.public_event | TablePublicEvent)


def entry_type(game: Game[Any]) -> Any:
    return cast(Any, Entry)[game.models.shown_move, _event_type(game)]


def snapshot_type(game: Game[Any]) -> Any:
    models = game.models
    name = cast(Any, Literal)[game.id]
    parts = (name, models.rules, models.view, tagged(models.move), models.shown_move, _event_type(game))
    return cast(Any, Snapshot)[parts]
