"""What the games' engines do for a person."""

import pytest

from arena_core.lines import Occupant
from arena_games.atari.rules import Atari
from arena_games.catalog import builtin_games, find_game
from arena_games.dialogue import TRIES_OF_A_PERSON
from arena_games.json_games.referee import read_typed
from arena_games.market_clash.rules import MarketClash
from arena_games.mind_siege.rules import MindSiege
from arena_games.missile_combat.rules import MissileCombat
from arena_games.openspiel.rules import OpenSpiel
from arena_games.orienteering.rules import Orienteering
from arena_games.pettingzoo.rules import PettingZoo
from arena_games.poker.rules import Poker
from arena_games.textarena.rules import TextArena

from tests.support import chess_games
from tests.support.json_games import example, new_game, play

RULES = (Atari, MarketClash, MindSiege, MissileCombat, OpenSpiel, Orienteering, PettingZoo, Poker, TextArena)


def typing(*texts, then="call"):
    left = iter(texts)
    return lambda turn: next(left, then)


@pytest.mark.parametrize(
    ("rules", "text", "move"),
    [
        (Poker, " Raise to 1,000", {"action": "raise", "to": 1000}),
        (Poker, '{"action": "fold"}', {"action": "fold"}),
        (MarketClash, "buy 5 at 9990", {"orders": [{"side": "buy", "price": 9990, "size": 5}]}),
        (MissileCombat, "shield", {"plan": [{"do": "shield"}]}),
        (OpenSpiel, "3", {"action": 3}),
        (TextArena, "I take [4]", {"action": "I take [4]"}),
    ],
)
def test_a_person_moves_in_words(rules, text, move):
    game = new_game(rules)
    assert read_typed(game, 1, text) == game.move_model.model_validate(move)


def test_a_person_is_asked_again_after_a_mistake_but_not_for_ever():
    caller = example("poker", "Caller")
    forgiven = play(Poker, [typing("shove", "raise"), caller], people=[1], hands=2)
    assert forgiven.end.reason == "Rules"
    assert ["Try again" in prompt for prompt in forgiven.prompts[:4]] == [False, True, True, False]

    stubborn = play(Poker, [typing(then="shove"), caller], people=[1], hands=2)
    assert (stubborn.end.reason, len(stubborn.prompts)) == ("IllegalMove", 1 + TRIES_OF_A_PERSON)


def test_a_person_at_poker_is_shown_only_their_own_cards():
    played = play(Poker, [typing(), example("poker", "Caller")], people=[1], hands=2)
    own, others = (
        {(line["hand"], str(line["cards"])) for line in played.heard[seat] if "cards" in line}
        for seat in (1, 2)
    )
    assert (len(own), own & others) == (2, set())


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
def test_every_choice_of_a_room_makes_a_game_with_a_prompt(rules):
    folder = find_game(rules.name)
    choices = [(name, str(value)) for name, values in folder.kit.people.items() for value in values]
    assert choices
    for name, value in choices:
        assert new_game(rules, seats=folder.spec.seats.usual, **{name: value}).prompt(1)


def test_a_room_sets_only_what_its_game_has():
    for game in builtin_games().values():
        assert game.kit.people.keys() <= game.spec.settings.keys()


class Person(chess_games.Scripted):
    def reply(self, question):
        self.deadlines.append(question.timeout_seconds)
        self.heard.append(question.prompt)
        return {"lines": [self.next_move()], "seconds": 10}


def test_a_person_at_chess_writes_either_notation_and_each_try_is_on_their_clock():
    person, start = Person("e4 e5 d8h4"), chess_games.start(clock="100+0", opening="none")
    seats = [Occupant(name="Ann"), Occupant(name="Bob", person=True)]
    end = chess_games.converse(chess_games.Scripted("f2f3 g2g4"), person, start.but(seats=seats))

    assert (end.winner, "2. g4 Qh4#" in end.replay) == (2, True)
    assert person.deadlines == [100, 90, 80]
    assert "uci" not in person.heard
    assert sum("no legal move" in line for line in person.heard) == 1
