"""A change in the making: the events so far, and the state that they lead to."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from cardtable.games.cards import Deck
from cardtable.games.match import Match
from cardtable.games.model import Seat
from cardtable.games.rules import Rules


class GameState(Protocol):
    """A game's state is a NamedTuple that starts with `match`, and has at least these fields."""

    @property
    def match(self) -> Match: ...
    @property
    def rules(self) -> Any: ...
    @property
    def hands(self) -> Mapping[Seat, tuple[Any, ...]]: ...
    @property
    def supply(self) -> tuple[Any, ...]: ...
    def _replace(self, *, match: Match = ..., hands: Any = ..., supply: Any = ...) -> Self: ...


S = TypeVar("S", bound=GameState)


class Setup(NamedTuple):
    """What a table is played with. It stays out of the state, so no view can show the seed."""

    rules: Rules
    seed: str
    cards: Deck
    stacked: bool = False  # The first round is dealt unshuffled.
    position: Any = None


class Step(Generic[S]):
    __slots__ = ("_evolve", "events", "setup", "state")

    def __init__(self, state: S, setup: Setup, evolve: Callable[[S, Any], S]) -> None:
        self.state = state
        self.setup = setup
        self.events: list[Any] = []
        self._evolve = evolve

    def emit(self, event: object) -> None:
        self.events.append(event)
        self.state = self._evolve(self.state, event)
