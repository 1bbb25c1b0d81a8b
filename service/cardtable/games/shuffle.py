"""Randomness from a seed. Not `random`: its stream is predictable, and may change between Pythons."""

import struct
from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import chain, count
from typing import TypeVar

T = TypeVar("T")

_SPAN = 1 << 16
_SIXTEEN_NUMBERS = struct.Struct(">16H")


class Dice:
    """Uniform choices, read two bytes at a time from SHA-256 of `cardtable/{stream}/{i}/{seed}`."""

    def __init__(self, seed: str, stream: int | str) -> None:
        blocks = (sha256(f"cardtable/{stream}/{block}/{seed}".encode()).digest() for block in count())
        self._numbers: Iterator[int] = chain.from_iterable(map(_SIXTEEN_NUMBERS.unpack, blocks))

    def below(self, bound: int) -> int:
        unbiased = _SPAN - _SPAN % bound
        while (number := next(self._numbers)) >= unbiased:
            pass
        return number % bound

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]


def shuffled(cards: Sequence[T], seed: str, number: int | str) -> tuple[T, ...]:
    """A table's shuffle `number`, by Fisher-Yates. Stored records rely on it: it may never change."""
    below = Dice(seed, number).below
    order = list(cards)
    for last in range(len(order) - 1, 0, -1):
        other = below(last + 1)
        order[last], order[other] = order[other], order[last]
    return tuple(order)
