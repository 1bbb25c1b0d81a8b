"""A table's own events, and the log entry that holds one version's events."""

from typing import Generic, Literal, TypeVar, assert_never

from cardtable.games.bots import BotName
from cardtable.games.events import Names
from cardtable.games.immutable import frozen
from cardtable.games.model import Seat
from cardtable.input.cards import CardSpec

R = TypeVar("R")
P = TypeVar("P")
M = TypeVar("M")
E = TypeVar("E")

Access = Literal["open", "private", "managed"]
OnTimeout = Literal["bot", "pass"]
By = Literal["client", "bot", "timer"]
SeatChange = Literal["joined", "left", "dropped", "renamed", "bot"]


@frozen
class Occupant:
    id: Seat
    name: str
    bot: BotName | None = None
    vacant: bool = False
    token_hash: str | None = None
    ref: str | None = None
    entered: int | None = None  # The version at which it entered, if it was not dealt in at the start.


@frozen
class Charter(Generic[R, P]):
    """Never shown. All that a table was created with, so that no preset is needed to rebuild it."""

    type: Literal["Charter"] = "Charter"
    game: str
    preset: str
    record_preset: str  # One that every server has, unlike an operator's own.
    access: Access
    rules: R
    seats: tuple[Occupant, ...]
    first_seat: Seat
    seed: str
    seed_chosen: bool
    deck: tuple[CardSpec, ...] | None  # A position's cards too; None for the standard deck.
    position: P | None
    arranged: bool
    tokens_shared: bool  # The creator got several seats' tokens, which a rematch keeps.
    turn_seconds: float | None
    bot_delay: float
    salt: str
    host_hash: str | None
    invite_hash: str | None
    shuffle: bool = False
    on_timeout: OnTimeout = "bot"
    max_timeouts: int | None = None
    idle_seconds: float | None = None
    ref: str | None = None
    reseated: tuple[Seat, ...] = ()  # A rematch's seats whose tokens were got after an earlier deal.


@frozen
class SeatSet:
    """Never shown. The seat after a SeatChanged, with its token's hash."""

    type: Literal["SeatSet"] = "SeatSet"
    occupant: Occupant


@frozen
class TableCreated:
    type: Literal["TableCreated"] = "TableCreated"


@frozen
class SeatChanged:
    """`name` is the one that the seat had before. An entry of format 1 may lack it."""

    type: Literal["SeatChanged"] = "SeatChanged"
    seat: Seat
    change: SeatChange
    name: str | None = None


@frozen
class Rewound:
    type: Literal["Rewound"] = "Rewound"
    version: int


@frozen
class TableClosed:
    type: Literal["TableClosed"] = "TableClosed"


@frozen
class RematchCreated:
    type: Literal["RematchCreated"] = "RematchCreated"
    table: str


TablePublicEvent = TableCreated | SeatChanged | Rewound | TableClosed | RematchCreated
TABLE_EVENTS = frozenset({Charter, SeatSet, TableCreated, SeatChanged, Rewound, TableClosed, RematchCreated})


@frozen
class LogEntry(Generic[M, E]):
    """What one version of the log holds. `at` is in milliseconds since 1970."""

    format: Literal[1] = 1
    at: int
    by: By
    move: M | None
    events: tuple[E, ...]


def tell_table_event(event: TablePublicEvent, seats: tuple[Occupant, ...], names: Names) -> str:
    match event:
        case TableCreated():
            return "The table is created."
        case SeatChanged(seat=seat):
            bot = next((occupant.bot for occupant in seats if occupant.id == seat), None)
            return _tell_seat_change(event, names.get(seat, seat), bot)
        case Rewound(version=0):
            return "The game is reset to its start."
        case Rewound():
            return f"The game goes back to version {event.version}."
        case TableClosed():
            return "The table is closed."
        case RematchCreated():
            return "A rematch is ready."
        case _:
            assert_never(event)


def _tell_seat_change(event: SeatChanged, name: str, bot: BotName | None) -> str:
    return {
        "joined": f"{name} takes seat {event.seat}.",
        "left": f"Seat {event.seat} is now vacant."
        if event.name in (None, event.seat)
        else f"{event.name} leaves seat {event.seat}, which is now vacant.",
        "dropped": f"Seat {event.seat} is dropped.",
        "renamed": f"Seat {event.seat} is now called {name}.",
        "bot": f"The {bot} bot now plays for {name}." if bot else f"No bot now plays seat {event.seat}.",
    }[event.change]
