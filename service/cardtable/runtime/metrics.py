"""What `/metrics` reports. No label holds a table's id, a name or a card."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

Labels = tuple[str, ...]

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 60.0)
_BATCH_SIZES = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0)


class Spread:
    """One histogram."""

    def __init__(self, bounds: tuple[float, ...]) -> None:
        self.bounds = bounds
        self.counts = [0] * (len(bounds) + 1)
        self.total = 0.0

    def observe(self, value: float) -> None:
        self.counts[bisect_left(self.bounds, value)] += 1
        self.total += value


class Metrics(Collector):
    """Plain numbers: only the event loop touches them, so the library's locks would be all cost."""

    def __init__(self) -> None:
        self.requests = Counter[tuple[str, str, int]]()  # By method, route and status.
        self.latency = defaultdict[Labels, Spread](lambda: Spread(_SECONDS))  # By method and route.
        self.refusals = Counter[str]()
        self.moves = Counter[Labels]()  # By game and who moved.
        self.batches = Spread(_BATCH_SIZES)
        self.cache_hits = self.cache_misses = self.open_streams = 0
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)

    def count_move(self, game: str, by: str) -> None:
        self.moves[game, by] += 1

    def count_batch(self, size: int) -> None:
        self.batches.observe(size)

    def count_cache(self, hit: bool) -> None:
        self.cache_hits += hit
        self.cache_misses += not hit

    @contextmanager
    def open_stream(self) -> Iterator[None]:
        self.open_streams += 1
        try:
            yield
        finally:
            self.open_streams -= 1

    def collect(self) -> Iterator[Metric]:
        requests = {(method, route, str(status)): n for (method, route, status), n in self.requests.items()}
        refusals = {(code,): count for code, count in self.refusals.items()}
        yield _counter("requests", "Requests answered.", ("method", "route", "status"), requests.items())
        yield _histogram(
            "request_seconds", "Time until the answer begins.", ("method", "route"), self.latency
        )
        yield _counter("refusals", "Requests refused.", ("code",), refusals.items())
        yield _counter("moves", "Moves committed.", ("game", "by"), self.moves.items())
        yield _histogram("commit_batch_size", "Changes that shared one sync.", (), {(): self.batches})
        yield CounterMetricFamily("cardtable_cache_hits", "Tables found in memory.", self.cache_hits)
        yield CounterMetricFamily("cardtable_cache_misses", "Tables loaded from the log.", self.cache_misses)
        yield GaugeMetricFamily("cardtable_open_streams", "Streams being served.", self.open_streams)


def _counter(name: str, meaning: str, names: Labels, counts: Iterable[tuple[Labels, int]]) -> Metric:
    family = CounterMetricFamily(f"cardtable_{name}", meaning, labels=names)
    for labels, count in counts:
        family.add_metric(labels, count)
    return family


def _histogram(name: str, meaning: str, names: Labels, spreads: Mapping[Labels, Spread]) -> Metric:
    family = HistogramMetricFamily(f"cardtable_{name}", meaning, labels=names)
    for labels, spread in spreads.items():
        bounds = [*map(str, spread.bounds), "+Inf"]
        family.add_metric(labels, list(zip(bounds, accumulate(spread.counts), strict=True)), spread.total)
    return family
