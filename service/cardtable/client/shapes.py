"""The answers' static types. A type checker narrows a snapshot by `game`, and a move or event by `type`."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal

from cardtable.games.immutable import frozen
from cardtable.games.moves import Move
from cardtable.games.skipbo.events import SkipBoPublicEvent
from cardtable.games.skipbo.moves import SkipBoMove
from cardtable.games.skipbo.rules import SkipBoRules
from cardtable.games.skipbo.view import SkipBoView
from cardtable.games.uno.events import UnoPublicEvent
from cardtable.games.uno.moves import HiddenPlay, UnoMove
from cardtable.games.uno.rules import UnoRules
from cardtable.games.uno.view import UnoView
from cardtable.tables import access, views
from cardtable.tables.events import TablePublicEvent

_UnoEvent = UnoPublicEvent | TablePublicEvent
_SkipBoEvent = SkipBoPublicEvent | TablePublicEvent

UnoSnapshot = views.Snapshot[Literal["uno"], UnoRules, UnoView, UnoMove, UnoMove | HiddenPlay, _UnoEvent]
SkipBoSnapshot = views.Snapshot[
    Literal["skipbo"], SkipBoRules, SkipBoView, SkipBoMove, SkipBoMove, _SkipBoEvent
]
Snapshot = UnoSnapshot | SkipBoSnapshot
Entry = views.Entry[UnoMove | HiddenPlay, _UnoEvent] | views.Entry[SkipBoMove, _SkipBoEvent]

AnyMove = Move | Mapping[str, Any]
# The argument is a snapshot. `Any` lets a strategy for one game ask for that game's.
Strategy = Callable[[Any], AnyMove]
AsyncStrategy = Callable[[Any], AnyMove | Awaitable[AnyMove]]


@frozen
class FeedMessage:
    """One version of a managed table: what a spectator saw when it was written, and the key's view."""

    cursor: str
    public: Snapshot
    full: Snapshot


class Tokens(access.Tokens):
    def __repr__(self) -> str:
        return f"<Tokens for {', '.join(['host', 'invite', *self.seats])}>"
