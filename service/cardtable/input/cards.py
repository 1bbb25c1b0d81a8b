"""Cards as requests name them: by label or by id, in a move, a deck or a position."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any
from unicodedata import normalize

from pydantic import BeforeValidator, Field, PlainValidator
from pydantic.json_schema import WithJsonSchema

from cardtable.errors import invalid
from cardtable.input.fields import fault, known_fields, whole_if_exact
from cardtable.input.spelling import nearest, quote, squash, suggest

MOST_CARDS = 1000
_LONGEST_ID = 64
_CARD_ID = re.compile(rf"[A-Za-z0-9_-]{{1,{_LONGEST_ID}}}")
_COUNTED_ID = re.compile(r"(.*)-[0-9]+")
_TEXT_OR_INTEGER = WithJsonSchema({"type": ["string", "integer"]}, mode="validation")


class Label(str):
    """A card given as an integer, which is never read as an id."""


def _read_card_name(value: object) -> str:
    if isinstance(value, str):
        return value if isinstance(value, Label) else value.strip()
    number = whole_if_exact(value)
    if isinstance(number, int) and not isinstance(number, bool):
        return Label(number)
    raise fault("It must be a card's id or label.")


def _read_card_id(value: object) -> str:
    if isinstance(value, str) and _CARD_ID.fullmatch(value):
        return value
    raise fault(f"{quote(value)} is not a card id: use 1 to 64 of A-Z, a-z, 0-9, _ and -.")


CardName = Annotated[str, PlainValidator(_read_card_name, json_schema_input_type=str), _TEXT_OR_INTEGER]


@dataclass(frozen=True, kw_only=True)
class CardSpec:
    """A card in a deck or a position. Without an id it gets a standard one."""

    id: Annotated[str, BeforeValidator(_read_card_id)] | None = None
    label: CardName


def _read_card_spec(value: object) -> Mapping[str, Any]:
    return known_fields(CardSpec, value) if isinstance(value, dict) else {"label": _read_card_name(value)}


_CardInput = Annotated[
    CardSpec, BeforeValidator(_read_card_spec, json_schema_input_type=CardSpec | str | int)
]
CardSpecs = Annotated[tuple[_CardInput, ...], Field(max_length=MOST_CARDS, fail_fast=True)]


def _slug(label: str) -> str:
    return label.lower().replace(" ", "-")


def _id_stem(text: str) -> str | None:
    """What comes before the number in a standard id, such as `red-5` in `red-5-1`."""
    counted = _COUNTED_ID.fullmatch(normalize("NFKC", text[:_LONGEST_ID]).lower())
    return counted[1] if counted else None


class Labels:
    """A game's card labels, and the other ways to type them."""

    def __init__(self, labels: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        self.all = tuple(labels)
        spellings = {label: label for label in self.all} | dict(aliases or {})
        self._by_spelling = {squash(spelling): label for spelling, label in spellings.items()}
        self._by_id_stem = {_slug(label): label for label in self.all}

    def find(self, text: str) -> str | None:
        label = self._by_spelling.get(squash(text))
        if label is None:
            return None
        stem = _id_stem(text)
        return None if stem == "" or stem in self._by_id_stem else label  # Neither -1 nor 1-2 is a label.

    def nearest(self, text: str) -> str | None:
        """The label with the spelling that is most like the text, unless none is like it."""
        of_id = self._by_id_stem.get(_id_stem(text) or "")
        turned_round = self.find(" ".join(text[:_LONGEST_ID].split()[::-1]))
        return of_id or turned_round or self._by_spelling.get(nearest(text, self._by_spelling) or "")


class CardNamer:
    """Gives each card of a deck or position its canonical label and its id, in the order met."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._counts = Counter[str]()
        self.named: dict[str, CardSpec] = {}

    def name(self, specs: Iterable[CardSpec], at: str) -> tuple[CardSpec, ...]:
        return tuple(self._name_one(spec, f"{at}.{index}") for index, spec in enumerate(specs))

    def _name_one(self, spec: CardSpec, at: str) -> CardSpec:
        label = self._labels.find(spec.label)
        if label is None:
            hint = suggest(spec.label, self._labels.all)
            raise invalid(at, f"{quote(spec.label)} is not a card of this game. {hint}")
        self._counts[label] += 1
        card_id = spec.id or f"{_slug(label)}-{self._counts[label]}"
        if card_id in self.named:
            raise invalid(at, f"Two cards have the id '{card_id}'.")
        if len(self.named) == MOST_CARDS:
            raise invalid(at, f"A table holds at most {MOST_CARDS:,} cards.")
        self.named[card_id] = CardSpec(id=card_id, label=label)
        return self.named[card_id]
