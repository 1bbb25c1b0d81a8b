"""Skip-Bo's rules."""

from collections import Counter

import pytest

from tests.games.driver import Driver, cards, labels, skipbo

SEVENS = "7, 7, 7, 7, 7"


def heights(table):
    return [pile["count"] for pile in table.builds]


@pytest.mark.parametrize(
    ("preset", "seats", "stock", "wilds"),
    [("skipbo", 2, 30, 18), ("skipbo", 4, 30, 18), ("skipbo-160", 5, 20, 16), ("skipbo-short", 6, 10, 18)],
)
def test_only_stocks_are_dealt_and_then_the_first_seat_draws(preset, seats, stock, wilds):
    table = Driver(preset, seats=seats)
    deck = Counter(card.value for card in table.table.setup.cards.values())
    assert deck == dict.fromkeys(range(1, 13), 12) | {None: wilds}
    assert [pile["count"] for pile in table.stocks.values()] == [stock] * seats
    assert (table.sizes, table.supply["count"]) == ([5] + [0] * (seats - 1), 139 + wilds - seats * stock)


def test_the_last_card_dealt_to_a_stock_is_its_top():
    deck = [*range(1, 13), 1, 2]
    table = Driver("skipbo", deck=deck, first_seat="B", rules={"stock_size": 2})
    assert (labels(table.stocks["B"]), labels(table.stocks["A"])) == ("3, 1", "4, 2")
    assert (table.dealer, table.active, table.hand("B")) == ("A", "B", "5, 6, 7, 8, 9")
    assert table.events == "TableCreated RoundStarted CardsDealt CardsDealt CardsDrawn TurnStarted"


def test_not_even_its_owner_sees_under_a_stocks_top():
    table = Driver("skipbo")
    seen = table.seen_by("A")
    assert seen["state"]["stocks"]["A"] == table.stocks["A"] | {"cards": None}
    assert [event["cards"] for event in seen["last"]["events"] if event["type"] == "CardsDealt"] == [
        None,
        None,
    ]


def test_a_positions_active_seat_draws_up_to_five():
    table = skipbo(A="5, 6", B="7", supply="1, 2, 3, 4")
    assert (table.hand("A"), table.hand("B"), labels(table.supply)) == ("5, 6, 1, 2, 3", "7", "4")
    assert "CardsDrawn" not in skipbo(A=SEVENS, supply="1").events


@pytest.mark.parametrize(
    ("card", "source", "source_pile"), [("1", "hand", None), ("2", "stock", None), ("3", "discard", 1)]
)
def test_hand_stock_and_discard_tops_all_build_and_the_turn_goes_on(card, source, source_pile):
    table = skipbo(A="1, 8", stock="2, 9", discards=["8", "3, 8"], builds=[0, 1, 2])
    pile = int(card) - 1
    table.play(card, pile=pile)
    built = table.event("CardBuilt")
    assert (built["source"], built["source_pile"], built["pile"]) == (source, source_pile, pile)
    assert (table.builds[pile]["top"]["label"], table.active, table.events) == (card, "A", "CardBuilt")


def test_a_label_picks_the_stock_then_the_hand_then_the_discards():
    table = skipbo(A="1, 8", stock="1, 9", discards=["", "1", "1"])
    sources = []
    for pile in range(4):
        table.play(1, pile=pile)
        sources.append((table.event("CardBuilt")["source"], table.event("CardBuilt")["source_pile"]))
    assert sources == [("stock", None), ("hand", None), ("discard", 1), ("discard", 2)]


def test_a_discards_label_means_the_hand_card():
    table = skipbo(A="9, 8", stock="9, 9", discards=["9"])
    table.move("discard", card="9", pile=0)
    assert (table.hand("A"), labels(table.discards["A"][0]), table.stocks["A"]["count"]) == ("8", "9, 9", 2)


def test_a_card_must_be_the_next_number_of_the_pile_that_it_names():
    table = skipbo(A="1, 3, 4, 5", builds=[3])
    assert [table.refusal("play", card, pile=0) for card in (1, 3, 5)] == ["CardDoesNotFit"] * 3
    assert table.error("play", 4, pile=1).detail == (
        "The 4 does not fit that building pile, whose next card is the 1."
    )


def test_a_wild_card_stands_for_the_next_number_and_keeps_no_value():
    table = skipbo(A="Skip-Bo, Skip-Bo, 3, 8")
    for card in ("Skip-Bo", "Skip-Bo", 3):
        table.play(card, pile=2)
    assert [card["value"] for card in table.builds[2]["cards"]] == [3, None, None]


def test_buried_cards_and_other_seats_cards_are_refused_alike():
    table = skipbo(A="8", B="1", stock="9, 1", rival="1", discards=["8, 1"], builds=[1])
    assert table.refusal("play", 1, pile=1) == table.refusal("play", "x", pile=1) == "CardNotAvailable"
    errors = {str(table.error("play", card, pile=1)) for card in ("1-1", "1-2", "1-3", "1-4", "1-5", "1-99")}
    assert len(errors) == 1
    assert errors.pop().startswith("CardNotAvailable")


def test_another_seats_discards_are_out_of_reach():
    table = skipbo(A="1, 8", B=SEVENS)
    table.move("discard", card=1, pile=0)
    assert table.refusal("play", 1, pile=0) == "CardNotAvailable"
    assert table.refusal("play", 1, pile=0, seat="A") == table.refusal("pass", seat="A") == "NotYourTurn"


def test_only_a_hand_card_is_discarded():
    table = skipbo(A="8", discards=["4"])
    assert table.refusal("discard", 9, pile=0) == table.refusal("discard", 4, pile=1) == "CardNotInHand"


def test_a_discard_ends_the_turn_and_draws_for_the_next_seat_alone():
    table = skipbo(A="Skip-Bo, 1, 1, 1, 1", B="7, 7, 7", supply="10, 11, 12")
    table.move("discard", card="Skip-Bo", pile=3)
    assert (table.active, table.sizes, table.hand("B")) == ("B", [4, 5], "7, 7, 7, 10, 11")
    assert table.events == "CardDiscarded CardsDrawn TurnStarted"


def play_out_the_hand(**more):
    table = skipbo(A="1, 2, 3, 4, 5", B=SEVENS, **more)
    for card in range(1, 6):
        table.play(card, pile=0)
    return table


def test_a_hand_played_out_is_filled_at_once_but_one_discarded_out_is_not():
    table = play_out_the_hand(supply="6, 7, 8, 1, 12, 11")
    assert (table.hand("A"), table.events) == ("6, 7, 8, 1, 12", "CardBuilt CardsDrawn")
    for card, pile in ((6, 0), (7, 0), (8, 0), (1, 1)):
        table.play(card, pile=pile)
    table.move("discard", card=12, pile=0)
    assert (table.sizes, labels(table.supply)) == ([0, 5], "11")


def test_under_next_turn_an_empty_hand_plays_on_from_the_table_and_passes():
    table = play_out_the_hand(supply="8, 8, 8, 8, 8, 8", discards=["6"], redraw="next_turn")
    assert (table.sizes[0], table.legal) == (0, ["A play 6-1 0", "A pass"])
    table.move("pass")
    table.move("discard", card=7, pile=0)
    assert table.sizes == [5, 4]


def test_a_pile_of_twelve_goes_on_top_of_completed_and_frees_its_place():
    table = skipbo(A="Skip-Bo, 1, 5, 5, 5", builds=[0, 11], completed="3", supply="4")
    table.play("Skip-Bo", pile=1)
    assert labels(table.completed) == "Skip-Bo, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 3"
    assert (table.events, table.supply["count"]) == ("CardBuilt PileCompleted", 1)
    table.play(1, pile=1)
    assert heights(table) == [0, 1, 0, 0]


def test_the_supply_is_drawn_before_the_shuffled_completed_cards():
    table = skipbo(A=SEVENS, B="8, 8", completed="1, 1, 1", supply="4", builds=[2])
    table.move("discard", card=7, pile=0)
    assert (table.hand("B"), labels(table.supply)) == ("8, 8, 4, 1, 1", "1")
    assert (table.completed["count"], table.event("SupplyRefilled")["count"], heights(table)[0]) == (0, 3, 2)


def test_any_play_with_an_empty_hand_draws_even_from_the_pile_that_it_completes():
    table = skipbo(stock="12, 9", builds=[11])
    table.play(12, pile=0)
    assert (table.sizes[0], table.events) == (5, "CardBuilt PileCompleted SupplyRefilled CardsDrawn")


def test_a_seat_passes_only_with_an_empty_hand():
    assert skipbo(A="8").refusal("pass") == "MoveNotAvailable"


def test_a_full_circle_of_passes_blocks_the_round():
    table = skipbo()
    table.move("pass")
    table.move("pass")
    assert (table.status, table.winner, table.events) == ("finished", None, "TurnPassed RoundBlocked")


@pytest.mark.parametrize("between", ["play", "discard"])
def test_a_play_or_discard_starts_the_circle_again(between):
    table = skipbo(B="1")
    table.move("pass")
    table.move(between, card=1, pile=0)
    table.move("pass")
    assert table.status == "playing"
    table.move("pass")
    assert table.status == "finished"


def test_the_last_stock_card_wins_at_once_with_no_draw():
    position = {"stocks": {"A": [12], "B": [9, 9, 9], "C": [4]}, "builds": [[*range(11, 0, -1)]]}
    table = Driver("skipbo", position=position)
    table.play(12, pile=0)
    assert (table.winner, table.active, table.scores) == ("A", None, [45, 0, 0])
    assert table.events == "CardBuilt PileCompleted RoundWon"


def test_a_match_deals_afresh_until_the_target():
    table = Driver("skipbo", deck=[1] * 12, rules={"stock_size": 1, "target_score": 60})
    for winner in "AB":
        table.play(1, pile=0)
        assert (table.status, table.winner) == ("round_over", winner)
        table.move("next_round")
        assert (heights(table), sum(table.sizes)) == ([0] * 4, 5)
    table.play(1, pile=0)
    assert (table.status, table.scores, table.event("GameWon")["seat"]) == ("finished", [60, 30], "A")


def test_legal_moves_put_the_stock_first_and_wild_cards_after_numbers():
    table = skipbo(A="Skip-Bo, 3", stock="2, 9", builds=[1, 2, 5, 5])
    wild = [f"A play skip-bo-1 {pile}" for pile in (2, 3, 1, 0)]
    assert table.legal[:6] == ["A play 2-1 0", "A play 3-1 1", *wild]
    assert [move["type"] for move in table.legal_moves[6:]] == ["discard"] * 8


def test_the_id_of_a_card_already_played_is_not_read_as_a_twelve():
    table = skipbo(A="1, 1, 12")
    table.play("1-2", pile=0)
    assert table.refusal("discard", "1-2", pile=0) == "CardNotInHand"


@pytest.mark.parametrize("move", ["play", "discard"])
@pytest.mark.parametrize("pile", [-1, 4, 10**30])
def test_a_pile_outside_the_four_is_named(move, pile):
    error = skipbo(A="1").error(move, 1, pile=pile)
    assert str(error) == "InvalidRequest: pile: There is no such pile: the piles are numbered 0 to 3."


def test_a_move_of_the_other_game_is_named():
    assert "'draw' is not a move in Skip-Bo" in skipbo(A="1").error("draw").detail
    assert "'discard' is not a move in UNO" in Driver("uno").error("discard").detail


def test_a_position_may_be_typed_loosely():
    loose = {
        "stocks": {"b": [7], "a": ["SkipBo", "skip bo"]},
        "hands": None,
        "discards": {"b": [None, [" 3 "]]},
    }
    loose |= {"builds": None, "completed": None, "supply": None, "active": None}
    clean = {"stocks": {"A": cards("Skip-Bo, Skip-Bo"), "B": ["7"]}, "discards": {"B": [[], ["3"]]}}
    assert Driver("Skip Bo", position=loose).state == Driver("skipbo", position=clean).state
