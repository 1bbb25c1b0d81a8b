"""The built-in bots, and a script that always takes the first legal move."""

from collections import Counter

import pytest

from cardtable.games.bots import bot_move
from cardtable.games.objections import Objection
from cardtable.games.registry import GAMES
from cardtable.games.shuffle import Dice
from tests.games.driver import Driver, skipbo, uno
from tests.games.playouts import playouts

LONGEST_ROUND = 2000


def finish_round(table, setup, state, players):
    game, dice = table.game, Dice(setup.seed, "test")
    for _ in range(LONGEST_ROUND):
        seat = state.match.active
        if seat is None:
            return state.match.winner
        first = players[seat] == "first"
        move = game.legal_moves(state, seat)[0] if first else bot_move(game, players[seat], state, seat, dice)
        step = game.decide(setup, state, move)
        assert not isinstance(step, Objection), move
        state = step.state
    pytest.fail("The round does not end.")


def wins(preset, players, games):
    """Rounds won by each kind of player, and under None those blocked. The first seat rotates."""
    table = Driver(preset, seats=len(players)).table
    seated = dict(zip(table.seat_ids, players, strict=True))
    won = Counter()
    for number in range(games):
        setup = table.setup._replace(seed=str(number))
        start = table.game.start(setup, table.seat_ids, table.seat_ids[number % len(players)])
        won[seated.get(finish_round(table, setup, start.state, seated))] += 1
    return won


@pytest.mark.parametrize(("preset", "seats"), [("skipbo", 2), ("skipbo", 6), ("uno", 2), ("uno-party", 10)])
def test_taking_the_first_legal_move_finishes_with_a_winner(preset, seats):
    assert wins(preset, ["first"] * seats, 10) == {"first": 10}


def test_smart_wins_nine_of_ten_at_skipbo():
    assert wins("skipbo", ["smart", "random"], 20)["smart"] >= 18


def test_smart_wins_more_than_its_share_at_uno():
    # Its share is 150, and by chance alone it would pass 175 one time in a hundred.
    assert wins("uno-quick", ["smart", "random", "random", "random"], 600)["smart"] > 175


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
@pytest.mark.parametrize("bot", ["smart", "random"])
def test_a_bot_finishes_the_turn_from_anywhere(game, bot):
    for playout in playouts(game.id):
        if not game.stalling_rule(playout.tables[0].setup.rules):
            for table in playout.tables[::15]:
                state, dice = table.state, Dice("", table.version)
                for _ in range(200):
                    if state.match.active is None:
                        break
                    step = game.decide(table.setup, state, bot_move(game, bot, state, table.active, dice))
                    state = step.state
                    if step.events[-1].type == "TurnStarted":
                        break
                else:
                    pytest.fail("The turn does not end.")


def test_smart_skipbo_bots_end_their_rounds_on_tiny_decks():
    for playout in playouts("skipbo"):
        table = playout.tables[0]
        winner = finish_round(table, table.setup, table.state, dict.fromkeys(table.seat_ids, "smart"))
        assert winner in (None, *table.seat_ids)


def test_smart_keeps_its_wild_card_and_calls_uno():
    move = uno(A="Wild, Red 1", B="Blue 1").let_smart_move()
    assert (move["card"], move["uno"]) == ("red-1-1", True)


def test_smart_names_the_colour_that_it_holds_most_of():
    assert uno(A="Wild, Green 1, Blue 1, Blue 2", B="Red 1").let_smart_move()["color"] == "blue"


def test_smart_catches_on_its_own_turn():
    table = uno(A="Red 1, Red 2", B="Red 3")
    table.play("Red 1")
    assert table.let_smart_move()["type"] == "catch"


def test_smart_digs_through_its_discards_and_spends_a_wild_to_reach_its_stock():
    table = skipbo(A="1, Skip-Bo, 11", stock="4", discards=["7, 2"], builds=[6], supply="12, 12")
    while table.active == "A":
        table.let_smart_move()
    assert table.winner == "A"


def test_smart_does_not_open_the_next_seats_stock():
    supply = ", ".join(["12"] * 40)
    assert skipbo(A="3", rival="4", builds=[2], supply=supply).let_smart_move()["type"] == "discard"
    assert skipbo(A="3", rival="11", builds=[2], supply=supply).let_smart_move()["type"] == "play"
