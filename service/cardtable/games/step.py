"""A change in the making: the events so far, and the state that they lead to."""

from collections.abc import Callable
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import Field

from cardtable.games.cards import Deck
from cardtable.games.immutable import frozen
from cardtable.games.match import GameState
from cardtable.input.fields import NUMBER

S = TypeVar("S", bound=GameState)

TargetScore = Annotated[
    int, Field(ge=0, le=2000, description="The score that ends the game; 0 for one round."), NUMBER
]


@frozen
class Rules:
    """The rules that every game has."""

    target_score: TargetScore = 0
    scoring: bool = True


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
