"""Timed work, and taking it in turns so that a noisy spell hits every contender alike."""

import math
import operator
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple

from bench.run import Run


class Sample(NamedTuple):
    done: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    database_cpu_seconds: float = 0.0
    generator_cpu_seconds: float = 0.0
    latencies: tuple[float, ...] = ()

    @property
    def wall_each(self) -> float:
        return self.seconds / self.done

    @property
    def cpu_each(self) -> float:
        return self.cpu_seconds / self.done

    def percentile(self, percent: float) -> float:
        return sorted(self.latencies)[math.ceil(len(self.latencies) * percent / 100) - 1]

    def plus(self, other: "Sample") -> "Sample":
        return Sample(*map(operator.add, self, other))


Wave = Callable[[], Awaitable[Sample]]
"""Sets up, untimed, then does and times a fixed amount of work."""


def in_turn(names: list[str], round_number: int) -> list[str]:
    first = round_number % len(names)
    return names[first:] + names[:first]


async def interleave(
    run: Run, waves: Mapping[str, Wave], *, single_waves: bool = False, warm_up: bool = True
) -> dict[str, list[Sample]]:
    """One sample of each contender a round, in a rotating order. Round 0 only warms them up."""
    names = list(waves)
    samples: dict[str, list[Sample]] = {name: [] for name in names}
    for number in range(0 if warm_up else 1, run.rounds + 1):
        for name in in_turn(names, number):
            sample = await waves[name]()
            while sample.seconds < run.sample_seconds and not single_waves:
                sample = sample.plus(await waves[name]())
            if number:
                samples[name].append(sample)
    return samples
