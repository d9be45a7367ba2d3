"""An Atari game in steps of four frames. rules.md explains it to bots."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Literal

from pydantic import Field

from arena_core.model import Model
from arena_games.atari import screens
from arena_games.atari.console import Console
from arena_games.atari.encoding import ACTIONS
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, Rules, Settings
from arena_games.json_games.standings import ending_by_score

FRAMES_A_STEP = 4
MOST_IDLE_FRAMES = 30
STEPS_A_WHOLE_SCREEN = 30


class AtariSettings(Settings):
    rom: Annotated[str, Field(pattern=r"^[a-z0-9_]{1,40}$")]
    observation: Literal["memory", "pixels", "both"]
    # With the busiest screens, the replay is still one that the website shows.
    max_steps: Annotated[int, Field(ge=1, le=9000)]
    sticky_percent: Annotated[int, Field(ge=0, le=90)]


class Move(Model):
    action: Annotated[int, Field(ge=0, lt=len(ACTIONS))] | None = None
    """Without one, the joystick stays as it is."""


class Atari(Rules[AtariSettings, Move]):
    name = "atari"
    is_real_time = True
    how_to_move = "Say noop, or a direction and fire, such as: up right fire"
    settings_model = AtariSettings
    move_model = Move

    def __init__(self, seed: int, settings: AtariSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        self._console = Console(settings.rom, seat_count)
        self._chance = Random(f"atari/{seed}")
        self.step = 0
        self._joysticks, self._acting = dict.fromkeys(self.seats, 0), [0] * seat_count
        self._scores = dict.fromkeys(self.seats, 0)
        for _ in range(self._chance.randint(0, MOST_IDLE_FRAMES)):
            self._run_frame()
        self._screen = self._earlier_screen = self._console.screen()
        self._frame: Message | None = None

    @property
    def movers(self) -> tuple[int, ...]:
        return () if self._console.is_over or self.step >= self.settings.max_steps else self.seats

    def view(self, seat: int) -> Message:
        console, observation = self._console, self.settings.observation
        view: Message = {
            "seat": seat,
            "step": self.step,
            "action": self._joysticks[seat],
            "scores": list(self._scores.values()),
        }
        if observation != "pixels":
            view["memory"] = console.memory()
        if observation != "memory":
            pixels = screens.packed(screens.grey(self._screen, console.colours))
            view |= {"width": console.width, "height": console.height, "pixels": pixels}
        return view

    def prompt(self, seat: int) -> str:
        return f"Step {self.step}. Your score is {self._scores[seat]}."

    def typed(self, text: str) -> Message:
        return {"action": ACTIONS.index("".join(text.lower().split()))}

    def play(self, moves: Mapping[int, Move]) -> None:
        self._joysticks |= {seat: move.action for seat, move in moves.items() if move.action is not None}
        for _ in range(FRAMES_A_STEP - 1):
            self._run_frame()
        last_but_one = self._console.screen()
        self._run_frame()
        self._earlier_screen, self._frame = self._screen, None
        self._screen = screens.without_flicker(last_but_one, self._console.screen())
        self.step += 1

    def frame(self) -> Message:
        """Most have only what has changed, and the viewer goes back to the last whole one."""
        if self._frame is None:
            console = self._console
            self._frame = {"scores": list(self._scores.values())}
            if self.step % STEPS_A_WHOLE_SCREEN:
                self._frame["changes"] = screens.packed(screens.changes(self._earlier_screen, self._screen))
                shown = self._screen.translate(None, self._earlier_screen)
            else:
                self._frame |= {"width": console.width, "screen": screens.packed(self._screen)}
                shown = self._screen
            if shown:
                self._frame["colours"] = {
                    str(number): rgb.hex() for number, rgb in console.colours.items() if number in shown
                }
        return self._frame

    def scores(self) -> dict[int, int]:
        return self._scores

    def default_move(self, seat: int) -> Move:
        return Move(action=0)

    def ending(self, names: Sequence[str]) -> Ending:
        limit = None if self._console.is_over else self.step
        return ending_by_score(self.settings.rom, self._scores, names, limit)

    def _run_frame(self) -> None:
        """A joystick sometimes lags by a frame, so that no list of actions plays every seed."""
        for at, wanted in enumerate(self._joysticks.values()):
            if self._chance.randrange(100) >= self.settings.sticky_percent:
                self._acting[at] = wanted
        for seat, reward in zip(self.seats, self._console.run_frame(self._acting), strict=True):
            self._scores[seat] += reward
