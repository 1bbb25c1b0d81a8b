"""Who wins and who follows: with partners, under each tally, and playing on."""

import pytest

from tests.games.driver import Driver, cards, uno


def test_seats_in_play_go_by_what_they_hold_and_leavers_by_when_they_left():
    table = uno(A="Red 1", B="Wild", C="Blue 4", D="Green 1, Green 3", E="Blue 1", F="Blue 1")
    table.move("leave", seat="F")
    table.move("leave", seat="E")
    assert table.places == [None] * 6
    table.play("Red 1")
    assert table.places == [1, 4, 2, 2, 5, 6]


def test_skipbo_seats_go_by_their_stocks():
    table = Driver("skipbo", position={"stocks": {"A": [1], "B": [5, 5], "C": [12]}})
    table.play(1, pile=0)
    assert table.places == [1, 3, 2]


def test_a_partner_that_left_has_its_sides_score_and_place():
    table = uno(A="Red 1", B="Blue 9", C="Wild", D="Green 3", E="Blue 1", F="Wild", teams=3)
    table.move("leave", seat="D")
    table.play("Red 1")
    assert (table.scores, table.places) == ([110, 0, 0] * 2, [1, 2, 3] * 2)


def test_a_side_is_beaten_only_when_all_of_it_has_left():
    table = uno(A="Red 1", B="Blue 9", C="Wild", D="Green 3", teams=2)
    for seat in "AB":
        table.move("leave", seat=seat)
    assert table.status == "playing"
    table.move("leave", seat="D")
    assert (table.winner, table.places) == ("C", [1, 2, 1, 2])


def test_a_skipbo_label_is_looked_for_on_the_stocks_then_in_the_hand_then_on_the_discards():
    wild = ["Skip-Bo"]
    position = {"stocks": {"A": [*wild, 9], "B": wild, "C": [*wild, 9], "D": wild}, "hands": {"A": wild}}
    table = Driver("skipbo-partners", position=position | {"discards": {"A": [wild], "C": [[], wild]}})
    sources = []
    for _ in range(5):
        table.play("Skip-Bo", pile=0)
        sources.append("{owner} {source}".format(**table.event("CardBuilt")))
    assert sources == ["A stock", "C stock", "A hand", "A discard", "C discard"]
    assert "from C's second discard pile" in table.last["text"]
    assert table.seen_by("C")["state"]["hands"]["A"]["cards"] is None


def after_a_round(hands, **rules):
    """A goes out with its one card, and the other seats hold one each."""
    deck = ["Red 1", *cards(hands), *["Red 0"] * 4]
    table = Driver(
        "uno", seats=len(deck) - 4, seed=1, deck=deck, rules={"hand_size": 1, "opening": "number"} | rules
    )
    table.play("Red 1")
    return table


def test_under_lowest_each_side_adds_its_own_hands_but_the_one_that_went_out():
    table = after_a_round("Blue 2, Wild, Blue 3", tally="lowest", teams=2)
    assert (table.event("RoundWon")["points"], table.event("PointsScored")["points"]) == (0, 5)
    assert (table.scores, table.status) == ([0, 5, 0, 5], "round_over")


def test_under_lowest_equal_totals_share_first_place():
    table = after_a_round("Blue 0, Wild", tally="lowest", target_score=50)
    assert (table.winner, table.places) == ("A", [1, 1, 3])


def test_under_lowest_the_seat_that_ends_the_match_need_not_win_it():
    rules = {"hand_size": 1, "tally": "lowest", "target_score": 4}
    table = Driver("uno", seats=3, rules=rules, deck=["Red 1"] * 8)
    for passing in ("", "BC", "CA"):
        if passing:
            table.move("next_round")
        for seat in passing:
            table.move("draw", seat=seat)
            table.move("pass")
        table.play("Red 1")
    assert (table.event("RoundWon")["seat"], table.scores) == ("B", [2, 3, 5])
    assert (table.winner, table.places) == ("A", [1, 2, 3])


def test_those_eliminated_together_go_by_score_and_before_an_earlier_leaver():
    deck = cards("Red 1, Wild, Blue Skip, Red Skip, Blue 1, Red 5")
    table = Driver(
        "uno", seats=5, deck=deck, rules={"hand_size": 1, "tally": "elimination", "target_score": 20}
    )
    table.move("leave", seat="E")
    table.play("Red 1")
    assert (table.out, table.sizes) == ([None, *["eliminated"] * 3, "left"], [0] * 5)
    assert (table.status, table.winner, table.places) == ("finished", "A", [1, 4, 2, 2, 5])


def test_a_later_leaver_is_placed_before_the_eliminated():
    table = after_a_round("Wild, Blue 1", tally="elimination", target_score=20)
    assert (table.status, table.places) == ("round_over", [None] * 3)
    table.move("leave", seat="A")
    assert (table.winner, table.places) == ("C", [2, 3, 1])


@pytest.mark.parametrize("target", [20, 500])
def test_with_a_position_elimination_decides_as_lowest(target):
    table = uno(A="Red 1", B="Wild", C="Blue 3", tally="elimination", target_score=target)
    table.play("Red 1")
    assert (table.status, table.out, table.places) == ("finished", [None] * 3, [1, 3, 2])


def test_playing_on_a_last_card_has_its_effect_and_its_penalty_is_paid_at_once():
    table = uno(
        A="Red Draw Two", B="Blue Draw Two", C="Red Reverse", D="Red 1", play_on=True, stacking="same"
    )
    table.play("Red Draw Two")
    assert (table.sizes, table.active, table.winner, table.places) == (
        [0, 3, 1, 1],
        "C",
        None,
        [1, *[None] * 3],
    )
    assert table.seen_by("A")["state"]["hands"]["B"]["cards"] is None
    table.play("Red Reverse")
    assert (table.active, table.event("SeatFinished")["place"]) == ("B", 2)
    table.move("draw")
    table.play("Red 1")
    assert (table.winner, table.places, table.scores) == ("A", [1, 4, 2, 3], [0] * 4)


@pytest.mark.parametrize("moves", [["draw", "draw"], ["leave"]])
def test_playing_on_the_first_seat_out_wins_if_the_round_is_blocked_or_the_others_leave(moves):
    table = uno(A="Red 1", B="Blue 9", C="Blue 2", supply="", play_on=True, refill=False)
    table.play("Red 1")
    for kind in moves:
        table.move(kind)
    assert (table.status, table.winner, table.places) == ("finished", "A", [1, 3, 2])
