"""The emulator. It is an extra, so nothing imports it before it is needed.

ale-py has the ROMs, and seats one. multi-agent-ale-py seats two. Both are GPL, and stay in this module.
"""

import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from arena_games.json_games.rules import SeatCountError, UnplayableError

# The cartridge's variant for two. In these, neither seat can hold the game up by doing nothing.
MODES_FOR_TWO = {
    "boxing": 2,
    "double_dunk": 16,
    "ice_hockey": 1,
    "joust": 1,
    "mario_bros": 2,
    "pong": 4,
    "space_invaders": 33,
    "surround": 1,
    "tennis": 2,
    "wizard_of_wor": 1,
}
_ONLY_FOR_SEVERAL = ("combat", "joust", "maze_craze", "warlords")
_INSTALL = "Install arena-operator's extra `atari`"


class Console:
    """It has no chance of its own, so the same actions give the same game."""

    def __init__(self, rom: str, seat_count: int) -> None:
        if not all(map(find_spec, ("ale_py", "multi_agent_ale_py"))):
            raise UnplayableError(f"The Atari emulator is not installed. {_INSTALL}.")
        file = _rom_file(rom)
        if seat_count == 2 and rom not in MODES_FOR_TWO:
            raise SeatCountError(f"{rom} is for one bot. For two, choose from {', '.join(MODES_FOR_TWO)}")
        if seat_count == 1 and rom in _ONLY_FOR_SEVERAL:  # The emulator would end the process.
            raise SeatCountError(f"{rom} cannot be played alone. Choose another rom")
        self._is_for_two = seat_count == 2
        self._ale = _for_two() if self._is_for_two else _for_one()
        self._ale.setInt("random_seed", 1)
        self._ale.setFloat("repeat_action_probability", 0.0)
        self._ale.loadROM(str(file))
        if self._is_for_two:
            self._ale.setMode(MODES_FOR_TWO[rom])
        self._ale.reset_game()
        self.height, self.width, _ = self._ale.getScreenRGB().shape
        self.colours: dict[int, bytes] = {}
        """The red, green and blue of each colour number that `screen` has given."""

    @property
    def is_over(self) -> bool:
        return bool(self._ale.game_over())

    def run_frame(self, actions: list[int]) -> list[int]:
        """A sixtieth of a second. Gives each seat's reward."""
        return list(map(int, self._ale.act(actions))) if self._is_for_two else [self._ale.act(actions[0])]

    def memory(self) -> list[int]:
        return list(self._ale.getRAM().tobytes())

    def screen(self) -> bytes:
        """A colour number for each pixel, row by row."""
        screen: bytes = self._ale.getScreen().tobytes()
        if unknown := set(screen.translate(None, bytes(self.colours))):
            rgb = self._ale.getScreenRGB().tobytes()
            self.colours |= {each: rgb[3 * screen.index(each) :][:3] for each in sorted(unknown)}
        return screen


def _rom_file(rom: str) -> Path:
    from ale_py import roms

    if rom not in roms.get_all_rom_ids():
        raise UnplayableError(f"ale-py knows no ROM {rom}. Name one such as boxing, pong or breakout.")
    try:
        with redirect_stdout(sys.stderr):  # It says where it looks, and standard output is the proxy's.
            file = roms.get_rom_path(rom)
    except OSError as error:
        advice = f"{_INSTALL} again, since ale-py brings the ROMs, or check ALE_ROMS_DIR."
        raise UnplayableError(f"The ROM {rom} is missing or damaged. {advice}") from error
    assert file is not None
    return file


def _for_one() -> Any:
    from ale_py import ALEInterface, LoggerMode

    ALEInterface.setLoggerMode(LoggerMode.Error)
    return ALEInterface()


def _for_two() -> Any:
    from multi_agent_ale_py import ALEInterface

    ALEInterface.setLoggerMode("error")
    return ALEInterface()
