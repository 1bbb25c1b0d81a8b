"""The limit on new tables for one client address."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable

from cardtable.errors import Refused

WINDOW_SECONDS = 60
MOST_ADDRESSES = 20_000


class CreateRate:
    def __init__(self, limit: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit = limit
        self._clock = clock
        self._windows = OrderedDict[str, tuple[float, int]]()  # When each ends, and what it has counted.

    def meter(self, address: str) -> Callable[[int], None]:
        """Counts one request's costs. A request that opens a window always fits, however small the limit."""
        own = 0

        def charge(cost: int) -> None:
            nonlocal own
            if not self._limit or not cost:
                return
            ends, spent = self._window(address)
            self._windows[address] = (ends, spent + cost)
            own += cost
            if spent + cost > max(self._limit, own):
                seconds = max(1, math.ceil(ends - self._clock()))
                detail = f"One address may make {self._limit:,} tables a minute. Try again in {seconds} s."
                raise Refused("RateLimited", detail, {"retry_after": seconds})

        return charge

    def _window(self, address: str) -> tuple[float, int]:
        now = self._clock()
        windows = self._windows
        while windows and next(iter(windows.values()))[0] <= now:
            windows.popitem(last=False)
        if address not in windows and len(windows) >= MOST_ADDRESSES:
            windows.popitem(last=False)
        return windows.get(address, (now + WINDOW_SECONDS, 0))
