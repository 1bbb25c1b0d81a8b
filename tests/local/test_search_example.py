import runpy

import cardtable
from tests.local.examples import EXAMPLES, check_in_simulate, check_on_a_server


def test_it_plays_in_simulate_and_on_a_server(http):
    check_in_simulate("search_bot.py", "search", games=2)
    check_on_a_server("search_bot.py", "search", http)


def test_it_finds_the_only_order_that_wins():
    search = runpy.run_path(str(EXAMPLES / "search_bot.py"))["search"]
    hands = {"A": ["Red 3", "Red Skip"], "B": ["Blue 3"]}
    position = {"hands": hands, "discard": ["Red 9"], "supply": []}
    game = cardtable.deal("uno-quick", position=position)
    move = search(game.snapshot())
    assert move.card == game.snapshot().state.hands["A"].cards[1].id
