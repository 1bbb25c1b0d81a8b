"""Seats' names as the eye reads them."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from unicodedata import normalize

from cardtable.games.model import Seat

# Unicode calls these printable, but they draw nothing: fillers, the blank Braille cell, variation selectors.
_BLANKS = re.compile(
    r"[\s\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    r"\U0001d159\U000e0100-\U000e01ef]"
)
# Cyrillic and Greek letters that are drawn like Latin ones.
_TWINS = {
    "a": "\u0410\u0430\u0391",
    "b": "\u0412\u0392",
    "c": "\u0421\u0441",
    "e": "\u0415\u0435\u0395",
    "h": "\u041d\u0397",
    "i": "\u0406\u0456\u0399",
    "j": "\u0408\u0458",
    "k": "\u041a\u039a",
    "m": "\u041c\u039c",
    "n": "\u039d",
    "o": "\u041e\u043e\u039f\u03bf",
    "p": "\u0420\u0440\u03a1",
    "s": "\u0405\u0455",
    "t": "\u0422\u03a4",
    "x": "\u0425\u0445\u03a7",
    "y": "\u0423\u0443\u03a5",
    "z": "\u0396",
}
_TO_LATIN = {ord(twin): latin for latin, twins in _TWINS.items() for twin in twins}


@lru_cache(maxsize=4096)
def look_of(name: str) -> str:
    """Equal for names that a reader could take for each other, and empty for one that shows nothing."""
    drawn = "".join(c for c in _BLANKS.sub("", name) if c.isprintable())
    return normalize("NFKD", drawn).translate(_TO_LATIN).casefold()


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
