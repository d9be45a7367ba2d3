"""Whole commands, from their start to their exit."""

import itertools
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import chess

from arena_games.chess.openings import OPENINGS, Opening
from benchmarks.rows import Row, in_turns, peer

from tests.support.command_line import environment
from tests.support.outside import stockfish_zip

ARENACTL = str(Path(sys.executable).with_name("arenactl"))
GAMES_A_ROUND = 20
# Chess has no word for resigning, so the game is one of a single question.
ENGINE = """
import json
input()
questions = [{"seat": seat, "send": ["go"], "timeoutSeconds": 30} for seat in (1, 2)]
print(json.dumps({"type": "ask", "step": 1, "questions": questions}), flush=True)
assert all(reply["lines"] == ["resign"] for reply in json.loads(input())["replies"])
print(json.dumps({"type": "end", "reason": "Surrender", "message": "Both resigned.", "steps": 1}), flush=True)
"""


def seconds_of(*command: object, folder: Path) -> float:
    began = time.perf_counter()
    variables = environment(ARENA_STATE_DIR=folder / "state")
    done = subprocess.run(list(map(str, command)), cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - began


def write_trivial_game(folder: Path) -> None:
    game = {"metadata": {"name": "resigning"}, "spec": {"engine": {"command": ["python", "-c", ENGINE]}}}
    (folder / "game.yaml").write_text(json.dumps(game))
    (bot := folder / "bots/Resigner").mkdir(parents=True)
    (bot / "run.py").write_text('input()\nprint("resign")\n')


def starting(folder: Path) -> Iterator[Row]:
    write_trivial_game(folder)
    imports, helping, playing = in_turns(
        lambda: seconds_of(sys.executable, "-c", "import typer, rich", folder=folder),
        lambda: seconds_of(ARENACTL, "--help", folder=folder),
        lambda: seconds_of(ARENACTL, "play", "Resigner", "Resigner", "--game", ".", folder=folder),
        rounds=15,
    )
    yield Row("arenactl --help", helping, imports, "s", 1.5)
    yield Row("play, two bots that resign", playing, imports, "s", 6)


def arcade(folder: Path) -> Iterator[Row]:
    steps, settings = 1500, ("--set=observation=both", "--set=moveSeconds=10")
    match = (ARENACTL, "play", "Random", "Random", "--game=atari", "--set=rom=space_invaders", *settings)

    def steps_a_second() -> float:
        seconds = seconds_of(*match, f"--set=maxSteps={steps}", "--seed=1", "--out=match", folder=folder)
        return json.loads((folder / "match/verdict.json").read_bytes())["steps"] / seconds

    [ours] = in_turns(steps_a_second, rounds=3, warm_up=False)
    yield Row("Atari, two bots with pixels", ours, 15, "steps/s", 1, more_is_better=True)


def as_pgn(opening: Opening) -> str:
    board = chess.Board()
    moves = [board.push_san(move) for move in opening.moves.split()]
    return f'[Event "?"]\n\n{chess.Board().variation_san(moves)} *\n\n'


def comparing(folder: Path) -> Iterator[Row]:
    """Stockfish against itself at one node. In each round both play one opening, and so the same moves."""
    fastchess, stockfish, bot = peer("fastchess"), peer("stockfish"), stockfish_zip(folder)

    def ours(opening: int) -> float:
        settings = {"nodes": 1, "quietPlies": 0, "maxPlies": 2000, "opening": OPENINGS[opening].name}
        return seconds_of(
            *(ARENACTL, "compare", bot, bot, "--game=chess", "--isolation=required", "--gate=no-crash"),
            *("--concurrency=1", f"--max-matches={GAMES_A_ROUND}"),
            *(f"--set={key}={value}" for key, value in settings.items()),
            folder=folder,
        )

    def theirs(opening: int) -> float:
        (folder / "opening.pgn").write_text(as_pgn(OPENINGS[opening]))
        return seconds_of(
            *(fastchess, "-engine", "name=New", "-engine", "name=Old"),
            *("-each", f"cmd={stockfish}", "nodes=1", "restart=on", "option.Threads=1", "option.Hash=16"),
            *("-concurrency", 1, "-rounds", GAMES_A_ROUND // 2, "-repeat"),
            *("-openings", "file=opening.pgn", "format=pgn"),
            folder=folder,
        )

    def games_a_second(play: Callable[[int], float]) -> Callable[[], float]:
        openings = itertools.count()
        return lambda: GAMES_A_ROUND / play(next(openings))

    rates = in_turns(games_a_second(ours), games_a_second(theirs), rounds=3, warm_up=False)
    yield Row("compare", *rates, "games/s", 0.8, more_is_better=True)


def keeping_alive(folder: Path) -> Iterator[Row]:
    """Stockfish against itself at 5,000 nodes, two games at once. Both play one book, and the same moves."""
    fastchess, stockfish, bot = peer("fastchess"), peer("stockfish"), stockfish_zip(folder)
    (folder / "book.pgn").write_text("".join(map(as_pgn, OPENINGS)))
    games = 2 * len(OPENINGS)

    def ours() -> float:
        return games / seconds_of(
            *(ARENACTL, "compare", bot, bot, "--game=chess", "--isolation=required", "--gate=no-crash"),
            *("--keep-alive", "--concurrency=2", f"--max-matches={games}"),
            *("--set=nodes=5000", "--set=maxPlies=2000", "--set=book=book.pgn", "--set=bookOrder=file"),
            folder=folder,
        )

    def theirs() -> float:
        return games / seconds_of(
            *(fastchess, "-engine", "name=New", "-engine", "name=Old"),
            *("-each", f"cmd={stockfish}", "nodes=5000", "-concurrency", 2, "-rounds", len(OPENINGS)),
            *("-openings", "file=book.pgn", "format=pgn"),
            folder=folder,
        )

    rates = in_turns(ours, theirs, rounds=3, warm_up=False)
    yield Row("compare --keep-alive", *rates, "games/s", 0.8, more_is_better=True)
