"""Any game of OpenSpiel. Seat 1 is its player 0."""

import random
from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field, field_validator

from arena_core.model import Model
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, IllegalMoveError, Rules, Settings
from arena_games.json_games.standings import ending_by_score
from arena_games.openspiel.library import for_seats, load

MAX_TEXT_CHARACTERS = 5000  # Once escaped, it still fits a frame.
# OpenSpiel does not say who plays together.
PARTNERS_SIT_OPPOSITE = ("bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p")
ONE_AGAINST_TWO = ("dou_dizhu", "skat")  # The bidding finds the two, and they get the same return.


class SpielSettings(Settings):
    game: str
    max_steps: Annotated[int, Field(ge=1, le=2000)]

    @field_validator("game")
    @classmethod
    def _loads(cls, description: str) -> str:
        load(description)
        return description


class Move(Model):
    action: int


class OpenSpiel(Rules[SpielSettings, Move]):
    name = "openspiel"
    how_to_move = "Give the number of a legal action."
    settings_model = SpielSettings
    move_model = Move

    def __init__(self, seed: int, settings: SpielSettings, seat_count: int = 2) -> None:
        # Bots are told the game in full, so that they can load it too.
        settings = settings.model_copy(update={"game": for_seats(settings.game, seat_count)})
        super().__init__(seed, settings, seat_count)
        game = load(settings.game, seed)
        self.kind, self.state, self.step = game.get_type(), game.new_initial_state(), 0
        self.hides_nothing = self.kind.information.name == "PERFECT_INFORMATION"
        self._chance = random.Random(f"openspiel/{seed}")
        self._draw_chances()

    @property
    def movers(self) -> tuple[int, ...]:
        if self.state.is_terminal() or self.step >= self.settings.max_steps:
            return ()
        return tuple(seat for seat in self.seats if self.state.legal_actions(seat - 1))

    def view(self, seat: int) -> Message:
        """Never `str(state)`, which shows hidden cards, as the chance actions in a history do."""
        state, player = self.state, seat - 1
        legal = [] if state.is_terminal() else state.legal_actions(player)
        view: Message = {
            "game": self.settings.game,
            "player": player,
            "step": self.step,
            "legal": [{"action": action, "name": state.action_to_string(player, action)} for action in legal],
        }
        if self.kind.provides_information_state_string:
            view["information"] = state.information_state_string(player)
        if self.kind.provides_observation_string:
            view["observation"] = state.observation_string(player)
        if self.hides_nothing:
            view["history"] = state.history()
        return view

    def check(self, seat: int, move: Move) -> None:
        # Some games apply an illegal action without a word.
        if move.action not in self.state.legal_actions(seat - 1):
            raise IllegalMoveError("action must be one of those in `legal`")

    def play(self, moves: Mapping[int, Move]) -> None:
        if self.state.is_simultaneous_node():
            self.state.apply_actions([moves[seat].action if seat in moves else -1 for seat in self.seats])
        else:
            [move] = moves.values()
            self.state.apply_action(move.action)
        self.step += 1
        self._draw_chances()

    def frame(self) -> Message:
        return self.full_frame() if self.hides_nothing else {"game": self.kind.short_name, "text": None}

    def full_frame(self) -> Message:
        return {"game": self.kind.short_name, "text": str(self.state)[:MAX_TEXT_CHARACTERS]}

    def scores(self) -> dict[int, float]:
        # Adding 0 turns -0.0 into 0.0.
        return {seat: score + 0 for seat, score in zip(self.seats, self.state.returns(), strict=True)}

    def teams(self) -> list[int] | None:
        if self.kind.utility.name == "IDENTICAL" and len(self.seats) > 1:
            return [1] * len(self.seats)
        if self.kind.short_name in PARTNERS_SIT_OPPOSITE and len(self.seats) == 4:
            return [1, 2, 1, 2]
        returns = self.state.returns()
        if self.kind.short_name in ONE_AGAINST_TWO and len(set(returns)) == 2:
            return [returns.count(score) for score in returns]
        return None

    def default_move(self, seat: int) -> Move:
        return Move(action=self.state.legal_actions(seat - 1)[0])

    def ending(self, names: Sequence[str]) -> Ending:
        limit = None if self.state.is_terminal() else self.step
        return ending_by_score(self.kind.long_name, self.scores(), names, limit)

    def _draw_chances(self) -> None:
        while self.state.is_chance_node():
            actions, odds = zip(*self.state.chance_outcomes(), strict=True)
            self.state.apply_action(self._chance.choices(actions, odds)[0])
