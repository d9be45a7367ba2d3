import json
import re
from collections import Counter
from itertools import permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena_core.lines import MAX_FRAME_CHARACTERS
from arena_games.json_games.referee import read_typed
from arena_games.json_games.rules import compact
from arena_games.mind_siege.logic import Compound, Equation
from arena_games.mind_siege.rules import MAX_LINKS, MindSiege, chain_of

from tests.support.json_games import GONE, example, new_game, play

SIX = range(1, 7)
WORLDS = {
    "order": list(permutations(SIX)),
    "amounts": list(product(SIX, repeat=4)),
    **{kind: list(product((0, 1), repeat=6)) for kind in ("switches", "liars")},
}


# The solver has meanings of its own for the words, and tries every world.
def measured(measure, world):
    values = [world[subject] for subject in measure.subjects]
    if measure.name == "gap":
        return max(values) - min(values)
    return sum(value << at if measure.name == "score" else value for at, value in enumerate(values))


def is_true(claim, world):
    if isinstance(claim, Equation):
        return measured(claim.measure, world) == claim.number
    if isinstance(claim, Compound):
        truths = "".join("T" if is_true(part, world) else "F" for part in claim.parts)
        tables = {"not": "F", "or": "TT TF FT", "either": "TF FT", "not both": "TF FT FF", "if": "TT FT FF"}
        return truths in tables.get(claim.name, "TT FF").split()
    a, b, c, *_ = (*(world[subject] for subject in claim.subjects), 0, 0)
    return {
        "less": b > a,
        "next": b - a == 1,
        "adjacent": b - a in (1, -1),
        "apart": b - a not in (1, 0, -1),
        "between": (b - a) * (c - a) < 0,
        "double": b == a + a,
        "odd": a in (1, 3, 5),
        "even": a in (2, 4, 6),
        "same": a == b,
        "different": a != b,
        "yes": bool(a),
        "no": not a,
    }[claim.name]


@given(st.integers(0, 2**53 - 1))
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
def test_each_puzzle_has_one_solution_and_needs_the_answer_before_it(seed):
    chain = chain_of(seed, 1, 3)
    assert [link.key for link in chain[1:]] == [link.puzzle.answer for link in chain[:-1]]
    for key, puzzle, _ in chain:
        worlds = [w for w in WORLDS[puzzle.kind.name] if all(is_true(clue, w) for clue in puzzle.clues)]
        unlocked = [world for world in worlds if measured(puzzle.key, world) == key]
        others = {measured(puzzle.question, world) for world in worlds if world not in unlocked}

        assert [measured(puzzle.question, world) for world in unlocked] == [puzzle.answer]
        assert others
        assert puzzle.answer not in others


@pytest.fixture(scope="module")
def links():
    return [chain_of(seed, 1, 1)[0] for seed in range(240)]


def forms_of(link):
    """Its clues, less names, numbers and bullets."""
    facts = " ".join(re.sub(r"^(- |\d+\. )", "", line) for line in link.text.split("\n")[1:-1])
    blanked = re.sub(r"\b([A-Z][aeiou][a-z]{3}|bl\w{4}s|[KQWXY]|\d+|zero|three|four|five|six)\b", "_", facts)
    return [form.strip().lower() for form in re.split(r'\."? ', blanked)]


def test_the_sentences_of_many_puzzles_cover_hardly_a_new_one(links):
    known = {form for link in links[:160] for form in forms_of(link)}
    assert sum(known >= set(forms_of(link)) for link in links[160:]) <= 2
    assert not [link.text for link in links if re.search(r"[<>\[\]|]", link.text)]


def test_neither_a_fixed_parser_nor_a_fixed_guess_is_a_strategy(links):
    parser = example("mind-siege", "Parser")
    solved = sum(parser({"puzzles": [link.text]})["answers"] == [link.puzzle.answer] for link in links)
    [(_, commonest)] = Counter(link.puzzle.answer for link in links).most_common(1)
    assert max(solved, commonest) < len(links) / 4


def knowing(seed, up_to=MAX_LINKS):
    """It errs at one link, and is right again after it."""

    def choose(turn):
        answers = [link.puzzle.answer for link in chain_of(seed, turn["chain"], len(turn["puzzles"]))]
        return {"answers": [answer % 6 + 1 if at == up_to else answer for at, answer in enumerate(answers)]}

    return choose


def test_chains_deepen_until_the_seats_are_told_apart_and_nothing_counts_after_a_break():
    played = play(MindSiege, [knowing(3, up_to=4), knowing(3)], 3)
    first, second = ([line["puzzles"] for line in played.heard[seat][1:-1]] for seat in (1, 2))

    assert (first, list(map(len, first))) == (second, [2, 4, 6])
    assert (played.end.winner, played.end.message) == (2, "Bob held 6 of the 6 links of chain 3, and Ann 4.")
    assert json.loads(played.end.replay)["frames"][-1]["held"] == [[2, 4, 4], [2, 4, 6]]
    assert played.end.replay == play(MindSiege, [knowing(3, up_to=4), knowing(3)], 3).end.replay


def test_neither_a_seat_nor_a_viewer_is_told_the_chain_in_hand_or_its_answers():
    played = play(MindSiege, [knowing(5), knowing(5)], 5, chains=2)
    assert (played.end.winner, played.end.reason) == (None, "StepLimit")
    assert [len(frame.get("puzzles", ())) for frame in played.frames] == [0, 2]
    assert set(played.heard[1][1]) == {"type", "chain", "puzzles", "held", "thinkingSeconds"}


def test_of_many_seats_those_that_fall_later_rank_better():
    played = play(MindSiege, [knowing(1, 0), knowing(1), GONE, knowing(1, 3)], 1)
    assert (played.end.ranks, played.end.scores) == ([3, 1, 4, 2], [0, 6, 0, 5])


def test_the_longest_chain_fits_a_frame_and_a_longer_one_is_refused():
    game = new_game(MindSiege, seats=8, firstLinks=MAX_LINKS, chains=1)
    game.play(dict.fromkeys(game.seats, read_typed(game, 1, ", ".join(["-999"] * MAX_LINKS))))
    assert len(compact(game.frame())) < 0.75 * MAX_FRAME_CHARACTERS
    assert "would have 18 links" in play(MindSiege, [], chains=9).end.message
