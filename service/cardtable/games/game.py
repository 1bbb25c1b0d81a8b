"""What every game provides, and what is then done once for all of them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Generic, NamedTuple, get_args

from cardtable.errors import invalid
from cardtable.games.cards import Card, CardNamer, CardSpec, Deck, Label, Labels
from cardtable.games.events import Names, RoundStarted
from cardtable.games.match import Match
from cardtable.games.model import Seat, Status, Viewer
from cardtable.games.moves import Move, NextRound
from cardtable.games.objections import Objection
from cardtable.games.piles import shuffle
from cardtable.games.shuffle import Dice
from cardtable.games.step import Rules, S, Setup, Step
from cardtable.input.fields import read
from cardtable.input.spelling import quote, squash, suggest

Bot = Callable[[Any, Sequence[Any], Dice], Move]
"""Chooses a move from its seat's view and legal moves, and nothing more."""

NOT_PLAYING: Mapping[Status, Objection] = {
    "waiting": Objection("NotPlaying", "The game has not started: the table is waiting for players."),
    "playing": Objection("NotPlaying", "The round is still being played."),
    "round_over": Objection("NotPlaying", "The round is over: the only move is next_round."),
    "finished": Objection("NotPlaying", "The game is finished."),
}


class Models(NamedTuple):
    """A game's types, from which requests are read, the log is parsed and the API is documented."""

    card: type[Card]
    rules: type[Rules]
    position: type[Any]
    state: type[Any]
    view: type[Any]
    move: Any  # A union of the moves, with NextRound.
    shown_move: Any  # The same, with any form that hides a card.
    event: Any  # A union of the stored events.
    public_event: Any  # A union of those that `show` gives.


@dataclass(frozen=True, kw_only=True, eq=False)
class Game(Generic[S]):
    id: str
    title: str
    seat_counts: range
    default_seats: int
    models: Models
    refusals: Mapping[str, str] = field(default_factory=dict)  # The meaning of each of its own codes.

    # Setting up. The checks raise `invalid` for what cannot be played.
    labels: Labels
    card: Callable[[str, str], Card]  # From an id and a canonical label.
    standard_deck: Callable[[Any], Iterable[str]]  # Labels, from the rules. Stored games rely on their order.
    check_deal: Callable[[Any, int, Collection[Any]], None]  # Rules, seat count, cards.
    check_position: Callable[[Any, CardNamer], tuple[Any, tuple[Seat, ...]]]  # Named cards; its seats.
    blank: Callable[[Match, Any], S]  # The state with no cards, under these rules.
    deal: Callable[[Step[S], tuple[Any, ...]], None]
    lay_out: Callable[[Step[S], Any, Seat], None]  # A position, and the seat that starts by default.
    stalling_rule: Callable[[Any], str | None] = lambda rules: None  # One that can leave a seat no move.

    # Playing. These are called only while a round is being played.
    candidates: Callable[[S, Seat], Iterable[Any]]
    refusal: Callable[[S, Any], Objection | None]
    perform: Callable[[Step[S], Any], None]
    evolve: Callable[[S, Any], S]
    within_reach: Callable[[S, Any], Iterable[Card]]  # The cards that a move's label picks from, in order.
    smart: Bot

    # Showing.
    view: Callable[[S, Viewer], Any]
    show: Callable[[Any, Viewer], Any]
    show_move: Callable[[Any, Viewer, Sequence[Any]], Move] = lambda move, viewer, events: move
    tell: Callable[[Any, Names], str]
    places: Callable[[S], Iterable[Iterable[Card]]]  # Every hand and pile.

    def cards(self, rules: Rules, specs: Iterable[CardSpec] | None) -> Deck:
        """The cards that were named, or else the standard deck."""
        if specs is None:
            return _standard_cards(self, tuple(self.standard_deck(rules)))
        return Deck({spec.id: self.card(spec.id, spec.label) for spec in specs if spec.id})

    def before_start(self, rules: Rules, seats: tuple[Seat, ...]) -> S:
        return self.blank(Match(seats, dict.fromkeys(seats, 0), dealer=seats[-1]), rules)

    def start(self, setup: Setup, seats: tuple[Seat, ...], first_seat: Seat) -> Step[S]:
        step = Step(self.before_start(setup.rules, seats), setup, self.evolve)
        step.emit(RoundStarted(round=1, dealer=step.state.match.after(first_seat, -1)))
        deck = setup.cards.in_order
        if setup.position is not None:
            self.lay_out(step, setup.position, first_seat)
        else:
            self.deal(step, deck if setup.stacked else shuffle(step, deck))
        return step

    def legal_moves(self, state: S, seat: Seat) -> list[Move]:
        status = state.match.status
        if status == "playing":
            refusal = self.refusal
            return [move for move in self.candidates(state, seat) if refusal(state, move) is None]
        return [NextRound(seat=seat)] if status == "round_over" else []

    def decide(self, setup: Setup, state: S, move: Move) -> Step[S] | Objection:
        match = state.match
        starts_round = isinstance(move, NextRound)
        if match.status != ("round_over" if starts_round else "playing"):
            return NOT_PLAYING[match.status]
        step = Step(state, setup, self.evolve)
        if starts_round:
            step.emit(RoundStarted(round=match.round + 1, dealer=match.after(match.dealer)))
            self.deal(step, shuffle(step, setup.cards.in_order))
        elif refusal := self.refusal(state, move):
            return refusal
        else:
            self.perform(step, move)
        return step

    @cached_property
    def move_types(self) -> Mapping[str, type[Move]]:
        return {squash(kind.type): kind for kind in get_args(self.models.move)}

    def read_move(self, body: object, seats: Collection[Seat], default_seat: Seat, at: str = "") -> Move:
        if not isinstance(body, dict):
            raise invalid(at or "body", 'A move must be a JSON object, such as {"type": "pass"}.')
        name = body.get("type")
        kind = self.move_types.get(squash(name)) if isinstance(name, str) else None
        if kind is None:
            hint = suggest(name, (kind.type for kind in self.move_types.values()))
            cause = (
                "A move needs a type." if name is None else f"{quote(name)} is not a move in {self.title}."
            )
            raise invalid(f"{at}.type".lstrip("."), f"{cause} {hint}")
        seat = body.get("seat")
        return read(
            kind, {**body, "type": kind.type, "seat": default_seat if seat is None else seat}, at, seats
        )

    def with_card_id(self, setup: Setup, state: S, move: Any) -> Move:
        """Replaces a card's label by the id of the first such card that the seat could use."""
        name = getattr(move, "card", None)
        if name is not None and (name not in setup.cards or isinstance(name, Label)):
            label = self.labels.find(name)
            ids = (card.id for card in self.within_reach(state, move) if card.label == label)
            move = replace(move, card=next(ids, ""))
        resolved: Move = move
        return resolved


@cache
def _standard_cards(game: Game[Any], labels: tuple[str, ...]) -> Deck:
    specs = CardNamer(game.labels).name((CardSpec(label=label) for label in labels), "deck")
    return game.cards(Rules(), specs)
