"""An age as people type it: 12h, 30 days."""

import re

from cardtable.input.spelling import quote

_AGE = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*([a-z]*)")
# No "m": someone who means six months must not lose all that is older than six minutes.
_UNITS = {
    1: ("s", "sec", "secs", "second", "seconds"),
    60: ("min", "mins", "minute", "minutes"),
    3600: ("h", "hr", "hrs", "hour", "hours"),
    86_400: ("d", "day", "days"),
    604_800: ("w", "week", "weeks"),
}
_SECONDS_IN = {name: seconds for seconds, names in _UNITS.items() for name in names}


def seconds_in(text: str) -> float:
    """Raises `ValueError` with a sentence for the user."""
    age = _AGE.fullmatch(text.strip().lower())
    if age and (age[2] in _SECONDS_IN or age[0] == "0"):
        return float(age[1]) * _SECONDS_IN.get(age[2], 0)
    raise ValueError(f"{quote(text)} is not an age. Give a number and s, min, h, d or w, such as 30d")
