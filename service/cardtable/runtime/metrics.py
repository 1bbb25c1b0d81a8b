"""What `/metrics` reports. No label holds a table's id, a name or a card."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 60.0)
_BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        own: dict[str, Any] = {"namespace": "cardtable", "registry": self.registry}
        requests = Counter("requests", "Requests answered.", ("method", "route", "status"), **own)
        latency = Histogram(
            "request_seconds", "Time until the answer begins.", ("method", "route"), buckets=_SECONDS, **own
        )
        moves = Counter("moves", "Moves committed.", ("game", "by"), **own)
        # `labels` takes longer than the count itself.
        self._requests = cache(requests.labels)
        self._latency = cache(latency.labels)
        self._moves = cache(moves.labels)
        self._refusals = Counter("refusals", "Requests refused.", ("code",), **own)
        self._batches = Histogram(
            "commit_batch_size", "Changes that shared one sync.", buckets=_BATCH_SIZES, **own
        )
        self._hits = Counter("cache_hits", "Tables found in memory.", **own)
        self._misses = Counter("cache_misses", "Tables loaded from the log.", **own)
        self._streams = Gauge("open_streams", "Streams being served.", **own)

    def expect_refusals(self, codes: Iterable[str]) -> None:
        """Starts their series at 0, or an alert on an increase would miss the first one."""
        for code in codes:
            self._refusals.labels(code)

    def count_request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests(method, route, status).inc()
        self._latency(method, route).observe(seconds)

    def count_refusal(self, code: str) -> None:
        self._refusals.labels(code).inc()

    def count_move(self, game: str, by: str) -> None:
        self._moves(game, by).inc()

    def count_batch(self, size: int) -> None:
        self._batches.observe(size)

    def count_cache(self, hit: bool) -> None:
        (self._hits if hit else self._misses).inc()

    def open_stream(self) -> AbstractContextManager[None]:
        return self._streams.track_inprogress()
