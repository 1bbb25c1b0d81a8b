"""A move as a client typed it."""

from collections.abc import Mapping
from typing import Any, TypeVar

from cardtable.errors import invalid
from cardtable.input.spelling import quote, squash, suggest

T = TypeVar("T")


def read_move_kind(
    body: object, kinds: Mapping[str, T], game_title: str, at: str
) -> tuple[T, dict[str, Any]]:
    """Which of `kinds`, listed by type, the move is, and its fields with that type spelled out."""
    if not isinstance(body, dict):
        raise invalid(at or "body", 'A move must be a JSON object, such as {"type": "pass"}.')
    name = body.get("type")
    if isinstance(name, str):
        spelled = (
            name if name in kinds else next((kind for kind in kinds if squash(kind) == squash(name)), "")
        )
        if spelled:
            return kinds[spelled], {**body, "type": spelled}
    cause = "A move needs a type." if name is None else f"{quote(name)} is not a move in {game_title}."
    raise invalid(f"{at}.type".lstrip("."), f"{cause} {suggest(name, kinds)}")
