"""Chains of puzzles, which grow until one seat is left. rules.md explains it to bots."""

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from arena_core.model import Model
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, Rules, Settings
from arena_games.json_games.standings import leader
from arena_games.mind_siege.puzzles import ANSWERS, Puzzle, make_puzzle
from arena_games.mind_siege.telling import tell

MAX_LINKS = 16  # A frame has the text of a whole chain.


class SiegeSettings(Settings):
    first_links: Annotated[int, Field(ge=1)]
    more_links: Annotated[int, Field(ge=0)]
    chains: Annotated[int, Field(ge=1, le=24)]

    def links_of(self, chain: int) -> int:
        return self.first_links + (chain - 1) * self.more_links

    @model_validator(mode="after")
    def _last_chain_is_not_too_long(self) -> Self:
        if (links := self.links_of(self.chains)) > MAX_LINKS:
            raise ValueError(f"the last chain would have {links} links, and may have {MAX_LINKS}")
        return self


class Move(Model):
    answers: Annotated[list[Annotated[int, Field(ge=-999, le=999)]], Field(max_length=MAX_LINKS)]


class Link(NamedTuple):
    key: int
    puzzle: Puzzle
    text: str


def chain_of(seed: int, number: int, length: int) -> list[Link]:
    chance, links = Random(f"mind-siege/{seed}/{number}"), list[Link]()
    key = chance.choice(ANSWERS)
    for _ in range(length):
        puzzle = make_puzzle(chance, key)
        links.append(Link(key, puzzle, tell(puzzle, chance, None if links else key)))
        key = puzzle.answer
    return links


class MindSiege(Rules[SiegeSettings, Move]):
    name = "mind-siege"
    how_to_move = "Give the answers in order, such as: 3 1 6"
    settings_model = SiegeSettings
    move_model = Move

    def __init__(self, seed: int, settings: SiegeSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        self.played = 0
        self.held: dict[int, list[int]] = {seat: [] for seat in self.seats}
        self.standing = self.seats
        self._last: Message = {}
        self._dropped: set[int] = set()
        self._set_chain()

    @property
    def movers(self) -> tuple[int, ...]:
        return self.standing if len(self.standing) > 1 and self.played < self.settings.chains else ()

    def view(self, seat: int) -> Message:
        puzzles = [link.text for link in self.chain] if seat in self.movers else []
        return {"chain": self.played + 1, "puzzles": puzzles, "held": list(self.held[seat])}

    def prompt(self, seat: int) -> str:
        puzzles = [f"Puzzle {at}\n{text}" for at, text in enumerate(self.view(seat)["puzzles"], 1)]
        return "\n\n".join([f"Links that you have held: {sum(self.held[seat])}", *puzzles])

    def typed(self, text: str) -> Message:
        return {"answers": [int(word) for word in re.split(r"[\s,;]+", text)]}

    def play(self, moves: Mapping[int, Move]) -> None:
        solution = [link.puzzle.answer for link in self.chain]
        for seat, move in moves.items():
            wrong = (at for at, answer in enumerate(solution) if move.answers[at : at + 1] != [answer])
            self.held[seat].append(next(wrong, len(solution)))
        self._last = {
            "puzzles": [link.text for link in self.chain],
            "solution": solution,
            "answers": [moves[seat].answers if seat in moves else None for seat in self.seats],
        }
        best = max(self.held[seat][-1] for seat in moves)
        left = (seat for seat in self.standing if seat not in self._dropped)
        self.standing = tuple(seat for seat in left if self.held[seat][-1] == best)
        self.played += 1
        self._set_chain()

    def frame(self) -> Message:
        """Of the last chain that was played. The one in hand stays out, or anybody could help."""
        return {"chain": self.played, "held": [list(each) for each in self.held.values()], **self._last}

    def scores(self) -> dict[int, int]:
        return {seat: sum(held) for seat, held in self.held.items()}

    def default_move(self, seat: int) -> Move:
        return Move(answers=[])

    def drop(self, seat: int) -> None:
        self._dropped.add(seat)

    def ending(self, names: Sequence[str]) -> Ending:
        if len(self.standing) > 1:
            return Ending(None, "StepLimit", f"No chain told the best apart, up to number {self.played}.")
        if not (self.has_two_seats and (winner := leader(self.scores()))):
            return Ending(None, "Rules", f"Chain {self.played} decided it.")
        won, lost = self.held[winner][-1], self.held[3 - winner][-1]
        held = f"{won} of the {self.settings.links_of(self.played)} links of chain {self.played}"
        return Ending(winner, "Rules", f"{names[winner - 1]} held {held}, and {names[2 - winner]} {lost}.")

    def _set_chain(self) -> None:
        number = self.played + 1
        self.chain = chain_of(self.seed, number, self.settings.links_of(number)) if self.movers else []
