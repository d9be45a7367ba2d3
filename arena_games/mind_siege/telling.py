"""Puts a puzzle into English, with a story, names, a layout and words that chance picks from phrases.yaml."""

import re
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import yaml

from arena_games.mind_siege.logic import Claim, Compound, Equation, Measure, Relation
from arena_games.mind_siege.puzzles import Puzzle

_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"<([\w ]+?)(?::(\w+))?>")
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
# Freer syllables would sometimes spell a rude word.
_ONSETS, _VOWELS, _ENDINGS = "bdfghjlmnprstvz", "aeiou", ("lin", "rek", "vor", "nul", "dal", "sim", "tov")


def tell(puzzle: Puzzle, chance: Random, first_key: int | None) -> str:
    """Only the first link of a chain is told its key."""
    return _Teller(puzzle, chance).text(first_key)


@cache
def _phrases() -> dict[str, Any]:
    phrases: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("phrases.yaml").read_bytes())
    return phrases


class _Teller:
    def __init__(self, puzzle: Puzzle, chance: Random) -> None:
        self._puzzle, self._chance = puzzle, chance
        of_kind = _phrases()[puzzle.kind.name]
        self._phrases: dict[str, str] = {
            **_phrases()["all"],
            **of_kind["all"],
            **chance.choice(of_kind["stories"]),
        }
        self._names = [self._word(onset).title() for onset in chance.sample(_ONSETS, puzzle.kind.size)]
        self._letter = chance.choice("KQWXY")
        # One relation of two may go by a word that the puzzle makes up, and explains.
        pairs = [clue.name for clue in puzzle.clues if isinstance(clue, Relation) and len(clue.subjects) == 2]
        self._coined = (
            {chance.choice(pairs): f"{self._word('bl')}s"} if pairs and chance.random() < 0.5 else {}
        )

    def text(self, first_key: int | None) -> str:
        chance, puzzle = self._chance, self._puzzle
        source = self._say("previous answer") if first_key is None else self._number(first_key)
        setting = [
            self._say("key", n=self._letter, source=source),
            *(
                self._say("definition", word=word, meaning=self._say(name, a="A", b="B"))
                for name, word in self._coined.items()
            ),
            *([self._say("aside", a=chance.choice(self._names))] if chance.random() < 0.5 else []),
        ]
        facts = [
            *(self._say("fact", p=self._claim(clue)) for clue in puzzle.clues),
            self._say("fact", p=self._equation(puzzle.key, self._letter)),
        ]
        for sentences in (setting, facts):
            chance.shuffle(sentences)
        opening = self._say("opening", names=f"{', '.join(self._names[:-1])} and {self._names[-1]}")
        question = self._say("question", m=self._measure(puzzle.question))
        bullet = chance.choice(["", "- ", "{}. "])
        listed = [bullet.format(number) + _sentence(fact) for number, fact in enumerate(facts, 1)]
        parts = [" ".join(map(_sentence, [opening, *setting])), ("\n" if bullet else " ").join(listed)]
        return "\n".join([*parts, _sentence(question)])

    def _claim(self, claim: Claim) -> str:
        if isinstance(claim, Equation):
            return self._equation(claim.measure, self._number(claim.number))
        if isinstance(claim, Compound) and claim.name == "says":
            speaker, said = claim.parts
            assert isinstance(speaker, Relation)
            return self._say("says", **self._named(speaker.subjects), p=self._claim(said))
        if isinstance(claim, Compound):
            return self._say(claim.name, **dict(zip("pq", map(self._claim, claim.parts), strict=False)))
        if word := self._coined.get(claim.name):
            return f" {word} ".join(self._named(claim.subjects).values())
        return self._say(claim.name, **self._named(claim.subjects))

    def _equation(self, measure: Measure, number: str) -> str:
        return self._say("equation", m=self._measure(measure), n=number)

    def _measure(self, measure: Measure) -> str:
        return self._say(measure.name, **self._named(measure.subjects))

    def _named(self, subjects: tuple[int, ...]) -> dict[str, str]:
        return dict(zip("abc", (self._names[subject] for subject in subjects), strict=False))

    def _number(self, number: int) -> str:
        return _NUMBERS[number] if number < len(_NUMBERS) and self._chance.random() < 0.5 else str(number)

    def _word(self, onset: str) -> str:
        return onset + "".join(map(self._chance.choice, (_VOWELS, _ENDINGS)))

    def _say(self, phrase: str, **given: str) -> str:
        text, found = self._phrases[phrase], 1
        while found:
            text, found = _CHOICE.subn(lambda choice: self._chance.choice(choice[1].split("|")), text)

        def filled(slot: re.Match[str]) -> str:
            name, subject = slot.groups()
            return given.get(name) or self._say(name, **({"a": given[subject]} if subject else {}))

        return _SLOT.sub(filled, text)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:] + ("" if text.endswith((".", "?", '."')) else ".")
