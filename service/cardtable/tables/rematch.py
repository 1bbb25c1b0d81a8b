"""The same people, settings and tokens at a new table."""

from dataclasses import replace

from cardtable.errors import Refused
from cardtable.games.model import Seat
from cardtable.games.shuffle import shuffled
from cardtable.input.fields import SEAT_LETTERS
from cardtable.tables.changes import next_version
from cardtable.tables.creation import Fresh, first_version
from cardtable.tables.events import Occupant, RematchCreated
from cardtable.tables.table import Table


def rematch(table: Table, fresh: Fresh, now: int) -> tuple[Table, Table]:
    """The new table, and the old table's next version."""
    if table.status != "finished":
        raise Refused("NotPlaying", "A rematch can be made once this game is finished.")
    old = table.charter
    deck = old.deck
    if deck and old.position is None and not table.is_open:
        # The finished table shows everyone the deck's order.
        deck = shuffled(deck, fresh.seed, "rematch")
    staying = [seat for seat in table.seats if table.out.get(seat.id) != "left"]
    letters = _letters(table, staying)
    first = next((seat.id for seat in staying if seat.id >= table.first_seat), staying[0].id)
    charter = replace(
        old,
        seats=tuple(_relettered(seat, letters[seat.id]) for seat in staying),
        first_seat=letters[first],
        deck=deck,
        seed=fresh.seed,
        seed_chosen=False,
        salt=fresh.salt,
        arranged=old.deck is not None or old.tokens_shared or table.is_managed,
        reseated=tuple(letters[seat.id] for seat in staying if seat.id in table.reseated and seat.token_hash),
    )
    return first_version(fresh.table_id, charter, now), next_version(
        table, [RematchCreated(table=fresh.table_id)], now
    )


def _letters(table: Table, staying: list[Occupant]) -> dict[Seat, Seat]:
    """Each seat's letter in the rematch. They change only if a seat has left or entered."""
    ids = [seat.id for seat in staying]
    dealt = [seat.id for seat in table.seats if seat.entered is None]
    if ids == dealt:
        return dict(zip(ids, ids, strict=True))
    _require_same_game(table, len(ids), len(dealt))
    return dict(zip(ids, SEAT_LETTERS if table.setup.position is None else dealt, strict=False))


def _require_same_game(table: Table, count: int, dealt: int) -> None:
    if not _can_deal(table, count, dealt):
        code, amount = ("TableFull", "many") if count > dealt else ("TooFewPlayers", "few")
        raise Refused(code, f"The seats that stay ({count}) are too {amount} to be dealt the same game.")


def _can_deal(table: Table, count: int, dealt: int) -> bool:
    game, setup = table.game, table.setup
    if setup.position is not None:
        return count == dealt
    try:
        game.check_deal(setup.rules, count, setup.cards.values())
    except Refused:
        return False
    return count in game.seat_counts and game.fits(setup.rules, count)


def _relettered(seat: Occupant, letter: Seat) -> Occupant:
    return replace(seat, id=letter, name=letter if seat.name == seat.id else seat.name, entered=None)
