"""A Monte Carlo strategy for either game: it tries each move in many guesses at the hidden cards.

cardtable simulate uno-quick --player examples/search_bot.py:search --player random
"""

import random

import cardtable

GUESSES = 40


def search(snapshot: cardtable.Snapshot) -> cardtable.Move:
    moves = [move for move in snapshot.legal_moves if move.type != "cancel"]
    if len(moves) == 1:
        return moves[0]
    wins = dict.fromkeys(moves, 0)
    for _ in range(GUESSES):
        guess = cardtable.sample(snapshot)  # Every move meets the same cards, so luck favours none.
        for move in moves:
            winner = round_winner(guess.apply(move))
            wins[move] += winner in side_of(snapshot, move.seat)
    return max(moves, key=wins.__getitem__)


def round_winner(state: cardtable.State) -> str | None:
    """Every seat plays a random card if it can, and else makes its first legal move."""
    while state.active:
        moves = state.legal_moves()
        plays = [move for move in moves if move.type in ("play", "color")]
        state = state.apply(random.choice(plays) if plays else moves[0])
    return state.winner


def side_of(snapshot: cardtable.Snapshot, own: str) -> list[str]:
    team = next(seat.team for seat in snapshot.seats if seat.id == own)
    return [seat.id for seat in snapshot.seats if seat.id == own or (team and seat.team == team)]
