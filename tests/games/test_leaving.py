"""A seat leaves, at every moment of both games."""

import pytest

from tests.games.driver import Driver, labels, uno

OTHERS = {"B": "Blue 1, Blue 3", "C": "Blue 2, Blue 4"}


def test_a_hand_goes_under_the_supply_unseen_and_the_turn_stays():
    table = uno(A="Red 1, Red 2, Red 3", **OTHERS, supply="Green 1")
    table.move("leave", seat="B")
    assert (labels(table.supply), table.sizes, table.active) == ("Green 1, Blue 1, Blue 3", [3, 0, 2], "A")
    assert table.seen_by("B")["last"]["events"] == [{"type": "SeatLeft", "seat": "B", "count": 2}]
    table.play("Red 1")
    assert table.active == "C"


@pytest.mark.parametrize("kind", ["leave", "draw", "uno", "catch", "enter"])
def test_a_seat_that_is_out_has_no_move(kind):
    table = uno(A="Red 1", **OTHERS, late_join=True)
    table.move("leave", seat="B")
    assert table.refusal(kind, seat="B") == "SeatIsOut"
    table.play("Red 1")
    assert table.refusal(kind, seat="B") == "NotPlaying"


@pytest.mark.parametrize(("direction", "following"), [(1, "B"), (-1, "C")])
def test_a_drawn_wild_card_that_waits_for_its_colour_leaves_too(direction, following):
    table = uno(A="Green 1", **OTHERS, supply="Wild", direction=direction)
    table.move("draw")
    table.play("Wild")
    assert table.suspended["type"] == "drawn"
    table.move("leave")
    assert (table.events, table.active) == ("WildCancelled SeatLeft TurnStarted", following)
    assert (table.pending, table.color, labels(table.supply)) == (None, "red", "Green 1, Wild")


def test_the_next_seat_names_the_colour_of_an_opening_wild():
    table = Driver("uno", seats=3, rules={"hand_size": 1}, deck=["Red 1", "Red 2", "Red 3", "Wild"])
    table.move("leave")
    assert table.pending == {"type": "color", "seat": "B", "card": None}


def test_a_stacked_penalty_lapses_with_the_seat_that_faced_it():
    table = uno(A="Red Draw Two, Red 1", B="Wild Draw Four, Red 2", C="Red 3", stacking="up", uno_penalty=0)
    table.play("Red Draw Two")
    table.play("Wild Draw Four")
    assert table.seen_by("C")["state"]["suspended"]["count"] == 2
    table.move("leave")
    assert (table.active, table.pending, table.sizes) == ("C", None, [1, 0, 1])


def test_a_leavers_wild_draw_four_stands_and_cannot_be_challenged():
    table = uno(A="Wild Draw Four, Red 1", **OTHERS, wild_draw_four="challenge")
    table.play("Wild Draw Four", color="green")
    assert (table.offender, table.exposed) == ("A", "A")
    table.move("leave", seat="A")
    assert (table.offender, table.exposed, table.legal) == (None, None, ["B draw"])
    table.move("draw")
    assert (table.sizes, table.active) == ([0, 6, 2], "C")


def test_another_seats_leaving_keeps_a_challenge_and_a_catch_open():
    table = uno(A="Wild Draw Four, Red 1", **OTHERS, wild_draw_four="challenge")
    table.play("Wild Draw Four", color="green")
    table.move("leave", seat="C")
    assert table.legal == ["B draw", "B challenge", "B catch", "A uno"]


def test_sevens_zeros_and_penalties_count_only_seats_in_play():
    table = uno(A="Red 7, Red 0, Red 1", B="Blue 1", C="Red Draw Two, Red 2, Red 3", seven_zero=True)
    table.move("leave", seat="B")
    assert table.refusal("play", "Red 7", target="B") == "TargetRequired"
    table.play("Red 0")
    assert table.event("HandsMoved")["to"] == {"A": "C", "C": "A"}
    table.play("Red 1")
    table.play("Red Draw Two")
    assert table.sizes == [2, 0, 3]


def test_a_circle_of_empty_draws_is_one_of_the_seats_in_play():
    table = uno(A="Blue 7", B="Blue 1", C="Blue 2", supply="")
    table.move("draw")
    table.move("leave")
    for _ in range(2):
        table.move("draw")
        assert table.status == "playing"
    table.move("draw")
    assert (table.status, table.winner, table.places) == ("finished", None, [None] * 3)


def between_rounds(seats):
    deck = ["Red 1", "Red 2", "Red 3", "Red 4", "Red 5", "Red 6"]
    table = Driver("uno", seats=seats, rules={"hand_size": 1}, deck=deck)
    table.play("Red 1")
    return table


@pytest.mark.parametrize(("leaver", "dealer", "first"), [("D", "A", "B"), ("A", "B", "C"), ("B", "A", "C")])
def test_the_deal_passes_a_leaver_by(leaver, dealer, first):
    table = between_rounds(4)
    table.move("leave", seat=leaver)
    table.move("next_round", seat=leaver)
    assert (table.dealer, table.active, table.hands[leaver]["count"]) == (dealer, first, 0)


def test_the_last_seat_in_play_wins_although_the_leaver_led():
    table = between_rounds(2)
    table.move("leave", seat="A")
    assert (table.events, table.status, table.winner) == ("SeatLeft GameWon", "finished", "B")
    assert (table.scores, table.places) == ([2, 0], [2, 1])


def skipbo_pairs(**rules):
    position = {"stocks": {"A": [1, 2], "B": [3], "C": [4], "D": [5], "E": [6], "F": [7]}}
    position |= {"hands": {"A": [8, 9], "D": [12]}, "discards": {"A": [[10, 11]]}}
    return Driver("skipbo", position=position, rules=rules)


def test_a_skipbo_leavers_cards_go_onto_completed_one_by_one():
    table = skipbo_pairs()
    table.move("leave")
    assert (table.event("SeatLeft")["count"], table.active) == (6, "B")
    assert [card.label for card in table.table.last.events[0].cards] == ["11", "10", "2", "1", "9", "8"]


def test_a_skipbo_leavers_piles_stay_until_the_last_partner_leaves():
    table = skipbo_pairs(teams=3)
    table.move("leave", seat="D")
    assert (labels(table.completed), labels(table.stocks["D"])) == ("12", "5")
    table.move("leave", seat="A")
    assert table.event("SeatLeft")["count"] == 7
    assert [stock["count"] for stock in table.stocks.values()] == [0, 1, 1, 0, 1, 1]


def test_a_skipbo_leaver_is_still_dealt_a_stock_for_its_partner():
    table = Driver("skipbo-partners", rules={"stock_size": 1, "target_score": 100}, deck=["Skip-Bo"] * 24)
    table.move("leave", seat="C")
    for pile in (0, 1):
        table.play("Skip-Bo", pile=pile)
    assert (table.event("CardBuilt")["owner"], table.scores) == ("C", [35, 0, 35, 0])
    table.move("next_round")
    assert [stock["count"] for stock in table.stocks.values()] == [1] * 4


def test_fewer_skipbo_seats_get_no_larger_stocks_than_the_deck_allows():
    table = Driver("skipbo", seats=5, rules={"target_score": 2000}, deck=["Skip-Bo"] * 125)
    table.move("leave", seat="E")
    while table.table.status == "playing":
        table.play("Skip-Bo", pile=0)
    table.move("next_round")
    assert [stock["count"] for stock in table.stocks.values()] == [26, 26, 26, 26, 0]
