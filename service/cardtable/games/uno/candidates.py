"""Every move that a seat could make, put to the checks in the order in which `legal_moves` lists them."""

from collections.abc import Iterable
from functools import cache, lru_cache

from cardtable.games.model import Seat
from cardtable.games.moves import Move, Pass
from cardtable.games.uno import calls, house
from cardtable.games.uno.cards import COLORS, UnoCard
from cardtable.games.uno.checks import OWN_CHECKS, Check, playable
from cardtable.games.uno.moments import BARRED, Moment, moment_of
from cardtable.games.uno.moves import CallUno, Cancel, Catch, Challenge, ChooseColor, Draw, UnoPlay
from cardtable.games.uno.state import UnoState

# An early call is not listed, as the listed play has the flag.
_CHECKS = {**OWN_CHECKS, "uno": calls.check_late_call}


def moves(state: UnoState, seat: Seat) -> list[Move]:
    moment = moment_of(state, seat)
    barred = BARRED[moment]
    listed: list[Move] = []
    if "play" not in barred:
        for card in playable(state, seat):
            if targets := house.targets(state, seat, card):
                listed += [_play(seat, card.id, False, target) for target in targets]
            else:
                listed.append(_play(seat, card.id, calls.is_due(state, seat, card), None))
    if "color" not in barred:
        wild = state.wild and state.wild.card
        listed += _color_choices(seat, bool(wild and calls.is_due(state, seat, wild)))
    for move, check in _plain_moves(seat, moment):
        if check is None or check(state, seat) is None:
            listed.append(move)
    return listed


def within_reach(state: UnoState, move: Move) -> Iterable[UnoCard]:
    hand = state.hands[move.seat]
    return (state.drawn, *hand) if state.drawn and move.seat == state.match.active else hand


# Moves are immutable, and looking one up is several times faster than building it.


@lru_cache(maxsize=8192)
def _play(seat: Seat, card_id: str, uno: bool, target: Seat | None) -> UnoPlay:
    return UnoPlay(seat=seat, card=card_id, target=target, uno=uno or None)


@cache
def _color_choices(seat: Seat, uno: bool) -> tuple[ChooseColor, ...]:
    return tuple(ChooseColor(seat=seat, color=color, uno=uno or None) for color in COLORS)


@cache
def _plain_moves(seat: Seat, moment: Moment) -> tuple[tuple[Move, Check | None], ...]:
    """Those with no fields that the moment does not bar, each with its own check."""
    plain = [kind(seat=seat) for kind in (Draw, Pass, Challenge, CallUno, Catch, Cancel)]
    return tuple((move, _CHECKS.get(move.type)) for move in plain if move.type not in BARRED[moment])
