"""A Monte Carlo strategy for either game: it tries each move in many guesses at the hidden cards.

cardtable simulate uno-quick --player examples/search_bot.py:search --player random
"""

import random
from collections.abc import Sequence

import cardtable

GUESSES = 40


def search(snapshot: cardtable.Snapshot) -> cardtable.Move:
    moves = plays_among(snapshot.legal_moves) or list(snapshot.legal_moves)
    if len(moves) == 1:
        return moves[0]
    wins = dict.fromkeys(moves, 0)
    for _ in range(GUESSES):
        guess = cardtable.sample(snapshot)  # Every move meets the same cards, so luck favours none.
        for move in moves:
            winner = round_winner(guess.apply(move))
            wins[move] += winner in side_of(snapshot, move.seat)
    return max(moves, key=wins.__getitem__)


def plays_among(moves: Sequence[cardtable.Move]) -> list[cardtable.Move]:
    """Holding a card back is so rarely right that so few guesses would only find it by mistake."""
    return [move for move in moves if move.type in ("play", "color")]


def round_winner(state: cardtable.State) -> str | None:
    """Every seat plays a random card if it can, and else makes its first legal move."""
    while state.active:
        moves = state.legal_moves()
        plays = plays_among(moves)
        state = state.apply(random.choice(plays) if plays else moves[0])
    return state.winner


def side_of(snapshot: cardtable.Snapshot, own: str) -> list[str]:
    team = next(seat.team for seat in snapshot.seats if seat.id == own)
    return [seat.id for seat in snapshot.seats if seat.id == own or (team and seat.team == team)]
