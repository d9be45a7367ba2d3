"""What is said to a UCI engine, and how its answers are read."""

import re
from collections.abc import Iterable, Mapping

import chess

from arena_games.chess.rules import BLACK_SEAT, WHITE_SEAT

_OPTION = re.compile(r"\s*option\s+name\s+(\w+)\s+type\s", re.IGNORECASE)
_BOUND = re.compile(r"\b(min|max)\s+([0-9]{1,12})\b")


def set_options(greeting: Iterable[str], hash_mib: int) -> list[str]:
    """Level the field, with only the options that the bot offers and within their bounds."""
    wanted = {"threads": 1, "hash": hash_mib, "ownbook": "false", "ponder": "false"}
    commands = []
    for line in greeting:
        if (option := _OPTION.match(line)) and (value := wanted.pop(option[1].lower(), None)):
            allowed = _within_bounds(value, line) if isinstance(value, int) else value
            commands.append(f"setoption name {option[1]} value {allowed}")
    return commands


def _within_bounds(value: int, option_line: str) -> int:
    for kind, bound in _BOUND.findall(option_line):
        value = max(value, int(bound)) if kind == "min" else min(value, int(bound))
    return value


def position(board: chess.Board) -> str:
    moves = " ".join(move.uci() for move in board.move_stack)
    return f"position startpos moves {moves}" if moves else "position startpos"


def go_on_clock(clock_seconds: Mapping[int, float], increment_seconds: float) -> str:
    # An overdrawn clock shows 1 ms, since engines read 0 as no limit.
    white, black = (max(round(clock_seconds[seat] * 1000), 1) for seat in (WHITE_SEAT, BLACK_SEAT))
    increment = round(increment_seconds * 1000)
    return f"go wtime {white} btime {black} winc {increment} binc {increment}"


def best_move(line: str) -> str:
    words = line.split()
    return words[1] if len(words) > 1 else ""
