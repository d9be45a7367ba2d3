"""One brief, one entry from each seat, and a judgement of each pair in both orders. See rules.md."""

import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from random import Random
from typing import Annotated

from pydantic import Field, field_validator

from arena_core.model import Model
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, IllegalMoveError, Rules, Settings
from arena_games.json_games.standings import leader
from arena_games.writing_contest.briefs import brief_of
from arena_games.writing_contest.judge import APIS, Judge
from model_gateway.names import MODEL_NAME

NO_JUDGE = "none"
_CALLS_AT_ONCE = 4


class ContestSettings(Settings):
    judge: str
    brief: str
    max_characters: Annotated[int, Field(ge=1, le=4000)]

    @field_validator("judge")
    @classmethod
    def _names_a_model(cls, name: str) -> str:
        if name != NO_JUDGE and not re.fullmatch(f"({'|'.join(APIS)})/{MODEL_NAME}", name):
            raise ValueError(f"name the judge as API/MODEL, with an API out of {', '.join(APIS)}")
        return name


class Move(Model):
    entry: str


class WritingContest(Rules[ContestSettings, Move]):
    name = "writing-contest"
    has_moves_in_replay = False  # The last frame has the entries.
    how_to_move = "Give your entry."
    settings_model = ContestSettings
    move_model = Move

    def __init__(self, seed: int, settings: ContestSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        self.brief = settings.brief.strip() or brief_of(seed)
        self.entries: dict[int, str] | None = None
        self.judgements: list[Message] = []
        self._unreadable: list[int] = []
        self._judge = None if settings.judge == NO_JUDGE else Judge(settings.judge, self.brief)
        if self._judge:  # Before the seats spend anything.
            self._judge.ensure_it_serves()

    @property
    def movers(self) -> tuple[int, ...]:
        return self.seats if self.entries is None else ()

    def view(self, seat: int) -> Message:
        return {"brief": self.brief, "maxCharacters": self.settings.max_characters}

    def prompt(self, seat: int) -> str:
        return f"{self.brief} You have {self.settings.max_characters} characters."

    def typed(self, text: str) -> Message:
        return {"entry": text}

    def check(self, seat: int, move: Move) -> None:
        if not move.entry.strip() or len(move.entry) > self.settings.max_characters:
            raise IllegalMoveError(f"an entry has from 1 to {self.settings.max_characters} characters")

    def play(self, moves: Mapping[int, Move]) -> None:
        self.entries = {seat: move.entry for seat, move in moves.items() if move.entry}
        if self._judge:
            self._hold_judgements(self._judge, self.entries)

    def frame(self) -> Message:
        if self.entries is None:
            return {"brief": self.brief}
        return {
            "brief": self.brief,
            "entries": [self.entries.get(seat) for seat in self.seats],
            "judgements": self.judgements,
            "unreadable": self._unreadable,
            "scores": list(self.scores().values()),
        }

    def scores(self) -> dict[int, int]:
        return {seat: sum(each["winner"] == seat for each in self.judgements) for seat in self.seats}

    def default_move(self, seat: int) -> Move:
        return Move(entry="")

    def ending(self, names: Sequence[str]) -> Ending:
        if not self._judge:
            return Ending(None, "Rules", "The entries were not judged, since judge is none.")
        winner = leader(self.scores())
        said = [f"{self.settings.judge} judged each pair of entries in both orders."]
        if winner and self.has_two_seats:
            said.append(f"{names[winner - 1]} won.")
        if self._unreadable:
            said.append(f"It would not decide on the entry of seat {', '.join(map(str, self._unreadable))}.")
        return Ending(winner, "Rules", " ".join(said))

    def _hold_judgements(self, judge: Judge, entries: Mapping[int, str]) -> None:
        """An entry that makes the judge fail loses its pairs. Or a weak one could force a tie."""
        pairs = list(permutations(sorted(entries), 2))
        Random(self.seed).shuffle(pairs)
        with ThreadPoolExecutor(_CALLS_AT_ONCE) as pool:
            decided = pool.map(lambda pair: judge.compare(entries[pair[0]], entries[pair[1]]), pairs)
            decisions = dict(zip(pairs, decided, strict=True))
        if suspects := sorted({seat for pair in pairs if not decisions[pair] for seat in pair}):
            self._unreadable = [seat for seat in suspects if not judge.can_read(entries[seat])]
            judge.ensure_it_serves()
        for pair in sorted(pairs):
            readable = [seat for seat in pair if seat not in self._unreadable]
            if len(readable) == 2 and (decision := decisions[pair]):
                winner, reason = pair[not decision.prefers_first], decision.reason
            else:
                winner, reason = readable[0] if len(readable) == 1 else 0, ""
            self.judgements.append({"order": list(pair), "winner": winner or None, "reason": reason})
