"""Seats' names, as people type them and as the eye reads them."""

import re
from functools import lru_cache
from typing import Annotated
from unicodedata import normalize

from pydantic import BeforeValidator, Field

from cardtable.input.fields import fault

LONGEST_NAME = 64
# Names stand in each entry's text, where these would steer a terminal or reverse the rest of the sentence.
_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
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


def check_text(value: object, longest: int) -> str:
    if not isinstance(value, str):
        raise fault("It must be text.")
    if len(value) > longest:
        raise fault(f"It may have at most {longest} characters.")
    if any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
        raise fault("It may not hold a NUL or half of a surrogate pair.")
    return value


def _read_name(value: object) -> str | None:
    """A blank name, as an empty form field sends it, counts as none."""
    if value is None:
        return None
    name = check_text(value.strip() if isinstance(value, str) else value, LONGEST_NAME)
    if _CONTROL_CODES.search(name):
        raise fault("It may not hold control codes.")
    return name if look_of(name) else None


Name = Annotated[Annotated[str, Field(max_length=LONGEST_NAME)] | None, BeforeValidator(_read_name)]
