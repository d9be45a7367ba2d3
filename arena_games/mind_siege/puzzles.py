"""Makes a puzzle that one number unlocks.

It draws the true world, and a decoy that has another key and another answer. Every clue is true in both, so
the key is needed. Clues are added until no other world has the true key or the true answer, so the right key
leaves one solution, and a wrong key never leads to the right answer.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from random import Random

from arena_games.mind_siege.logic import Claim, Compound, Equation, Measure, Relation, World

ANSWERS = range(1, 7)
CLUES = range(4, 10)
_SHARE_OF_COMPOUNDS = 0.3
_CANDIDATES = 3
_DRAWS = 400


@dataclass(frozen=True)
class Kind:
    name: str
    every_world: Callable[[], Iterable[World]]
    relations: Mapping[str, int]
    """Each with its number of subjects, as are the measures."""
    measures: Mapping[str, int]
    questions: Mapping[str, int]
    """The measures that can be a key or be asked for."""
    is_hearsay: bool = False
    """Then a subject says each clue, and lies unless its number is 1."""

    @cached_property
    def worlds(self) -> list[World]:
        return list(self.every_world())

    @property
    def size(self) -> int:
        return len(self.worlds[0])


_YES_OR_NO = (
    lambda: product((0, 1), repeat=6),
    {"yes": 1, "no": 1, "same": 2, "different": 2},
    {"among": 3},
    {"score": 3, "count": 6},
)
KINDS = (
    Kind(
        "order",
        lambda: permutations(ANSWERS),
        {"less": 2, "next": 2, "adjacent": 2, "apart": 2, "between": 3, "odd": 1, "even": 1},
        {"gap": 2, "sum": 2},
        {"value": 1, "gap": 2},
    ),
    Kind(
        "amounts",
        lambda: product(ANSWERS, repeat=4),
        {"less": 2, "next": 2, "between": 3, "double": 2, "odd": 1, "even": 1, "same": 2, "different": 2},
        {"gap": 2, "sum": 2},
        {"value": 1, "gap": 2, "sum": 2},
    ),
    Kind("switches", *_YES_OR_NO),
    Kind("liars", *_YES_OR_NO, is_hearsay=True),
)


@dataclass(frozen=True)
class Puzzle:
    kind: Kind
    clues: list[Claim]
    key: Measure
    """What equals the previous answer."""
    question: Measure
    solution: World

    @property
    def answer(self) -> int:
        return self.question.of(self.solution)


def make_puzzle(chance: Random, key_number: int) -> Puzzle:
    """The answer is drawn first, so that no guess is better than another."""
    answer = chance.choice(ANSWERS)
    while True:
        kind = chance.choice(KINDS)  # Not every kind has each key with each answer.
        key, question = (Measure(*_drawn(chance, kind, kind.questions)) for _ in range(2))
        truths, decoys, rivals = list[World](), list[World](), list[World]()
        for world in kind.worlds:
            agreements = (key.of(world) == key_number) + (question.of(world) == answer)
            (decoys, rivals, truths)[agreements].append(world)
        if not (truths and decoys and rivals):
            continue
        truth = truths.pop(chance.randrange(len(truths)))
        clues = _clues(chance, kind, truth, chance.choice(decoys), rivals + truths)
        if len(clues) in CLUES:
            return Puzzle(kind, clues, key, question, truth)


def _clues(chance: Random, kind: Kind, truth: World, decoy: World, rivals: list[World]) -> list[Claim]:
    """That rule out every rival, with none to spare. It gives none if it does not find them soon."""
    drawn = (_clue(chance, kind, truth) for _ in range(_DRAWS))
    candidates = (clue for clue in drawn if clue.holds(truth) and clue.holds(decoy))
    clues: list[Claim] = []
    while left := [world for world in rivals if all(clue.holds(world) for clue in clues)]:
        telling = (clue for clue in candidates if not all(map(clue.holds, left)))
        if not (few := [clue for _, clue in zip(range(_CANDIDATES), telling, strict=False)]):
            return []
        clues.append(min(few, key=lambda clue: sum(map(clue.holds, left))))
    for clue in list(clues):
        others = [other for other in clues if other is not clue]
        if not any(all(other.holds(world) for other in others) for world in rivals):
            clues = others
    return clues


def _clue(chance: Random, kind: Kind, truth: World) -> Claim:
    clue = _simple(chance, kind, truth)
    if chance.random() < _SHARE_OF_COMPOUNDS:
        connective = chance.choice(["or", "either", "not both", "if"] + ["not"] * (not kind.is_hearsay))
        other = _simple(chance, kind, truth)
        if connective == "not":
            clue = Compound(connective, (clue,))
        elif set(_subjects_of(other)) != set(_subjects_of(clue)):
            clue = Compound(connective, (clue, other))
    if kind.is_hearsay:
        return Compound("says", (Relation("yes", (chance.randrange(kind.size),)), clue))
    return clue


def _simple(chance: Random, kind: Kind, truth: World) -> Claim:
    name, subjects = _drawn(chance, kind, {**kind.relations, **kind.measures})
    if name in kind.relations:
        return Relation(name, subjects)
    measure = Measure(name, subjects)
    return Equation(measure, measure.of(chance.choice([truth, truth, chance.choice(kind.worlds)])))


def _drawn(chance: Random, kind: Kind, choices: Mapping[str, int]) -> tuple[str, tuple[int, ...]]:
    name = chance.choice(list(choices))
    return name, tuple(chance.sample(range(kind.size), choices[name]))


def _subjects_of(claim: Claim) -> tuple[int, ...]:
    if isinstance(claim, Compound):
        return tuple(subject for part in claim.parts for subject in _subjects_of(part))
    return claim.measure.subjects if isinstance(claim, Equation) else claim.subjects
