"""Limits on how often one caller may do something."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable

from cardtable.errors import Refused

WINDOW_SECONDS = 60
MOST_CALLERS = 20_000

Charge = Callable[[int], None]
"""Counts a cost against the caller's rate, or refuses. A negative cost gives some back."""


class Rate:
    """`rule` words the limit, as in "One address may make {:,} tables". A limit of 0 is none."""

    def __init__(self, limit: int, rule: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit = limit
        self._rule = rule.format(limit)
        self._clock = clock
        self._windows = OrderedDict[str, tuple[float, int]]()  # When each ends, and what it has counted.

    def meter(self, caller: str) -> Charge:
        """Counts one request's costs. A request that opens a window always fits, however small the limit."""
        own = 0

        def charge(cost: int) -> None:
            nonlocal own
            if not self._limit or not cost:
                return
            ends, spent = self._window(caller)
            self._windows[caller] = (ends, spent + cost)
            own += cost
            if spent + cost <= 0:
                del self._windows[caller]
            elif cost > 0 and spent + cost > max(self._limit, own):
                seconds = max(1, math.ceil(ends - self._clock()))
                detail = f"{self._rule} a minute. Try again in {seconds} s."
                raise Refused("RateLimited", detail, {"retry_after": seconds})

        return charge

    def _window(self, caller: str) -> tuple[float, int]:
        now = self._clock()
        windows = self._windows
        while windows and next(iter(windows.values()))[0] <= now:
            windows.popitem(last=False)
        if caller not in windows and len(windows) >= MOST_CALLERS:
            windows.popitem(last=False)
        return windows.get(caller, (now + WINDOW_SECONDS, 0))
