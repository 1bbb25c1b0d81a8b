"""Seats' names as sentences give them."""

from collections import Counter
from collections.abc import Mapping

from cardtable.games.model import Seat
from cardtable.input.names import look_of


def told_apart(names: Mapping[Seat, str]) -> Mapping[Seat, str]:
    """The names for sentences: those that look alike get their seat's letter, as in "Ann (B)"."""
    told = names
    # Again, since a third seat may be called "Ann (B)" already.
    while len(set(map(look_of, told.values()))) < len(told):
        looks = Counter(map(look_of, told.values()))
        told = {
            seat: f"{names[seat]} ({seat})" if looks[look_of(name)] > 1 else name
            for seat, name in told.items()
        }
    return told
