"""Speaks UCI, the protocol of chess engines, and answers in time however slow the model is."""

import json
import sys
import time
from contextlib import suppress
from itertools import pairwise
from queue import Empty, SimpleQueue
from threading import Thread

import chess
import game
from chats import Json
from mind import Mind, log

SHARE_OF_THE_CLOCK = 0.2
SHARE_OF_A_MOVE = 0.8
SECONDS_UNTIL_STOPPED = 600
# A call that is given up on is paid for all the same.
LEAST_SECONDS = 0.2
HURRIED = "Too little time to ask the model. Give it more, as with --set clock=10:00+10."


def seconds_for(words: list[str], turn: Json) -> float:
    """The most that it waits. A model that answers sooner leaves the rest on the clock."""
    limits = {name: int(value) / 1000 for name, value in pairwise(words) if value.isdigit()}
    if "movetime" in limits:
        return SHARE_OF_A_MOVE * limits["movetime"]
    side = "w" if game.board_of(turn).turn == chess.WHITE else "b"
    if (left := limits.get(f"{side}time")) is None:
        return SECONDS_UNTIL_STOPPED  # A limit of nodes or depth means nothing to a model.
    return min(SHARE_OF_THE_CLOCK * left + limits.get(f"{side}inc", 0), SHARE_OF_A_MOVE * left)


class Player:
    def __init__(self) -> None:
        self.chess960 = False
        self.mind = Mind({}, look=lambda: self._turn)
        self._thought: SimpleQueue[Json | None] = SimpleQueue()
        self.set_position(["startpos"])

    def set_position(self, words: list[str]) -> None:
        split = words.index("moves") if "moves" in words else len(words)
        start = " ".join(words[1:split]) if words[0] == "fen" else chess.STARTING_FEN
        self._turn: Json = {"start": start, "moves": words[split + 1 :], "chess960": self.chess960}

    def go(self, words: list[str]) -> None:
        """Returns at once, so that `stop` can be heard."""
        turn, thought = self._turn, SimpleQueue[Json | None]()
        self._thought, seconds = thought, seconds_for(words, turn)
        deadline = time.monotonic() + seconds

        def think() -> None:
            move = None
            try:
                move = self.mind.decide(deadline)
            finally:
                thought.put(move)

        def answer() -> None:
            move = None
            with suppress(Empty):
                move = thought.get(timeout=seconds)
            say(f"{self.mind.aside(move)}\nbestmove {(move or game.fallback(turn))['move']}")

        if seconds < LEAST_SECONDS:
            log(HURRIED)
            self.stop()
        else:
            Thread(target=think, daemon=True).start()
        Thread(target=answer).start()

    def stop(self) -> None:
        self._thought.put(None)


def say(line: str) -> None:
    print(f"{line}\n", end="", flush=True)  # In one piece, since two threads speak.


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # A model's notes may hold anything.
    player = Player()
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                say("id name Agent\noption name UCI_Chess960 type check default false\nuciok")
            case ["isready"]:
                say("readyok")
            case ["setoption", "name", "UCI_Chess960", "value", value]:
                player.chess960 = value == "true"
            case ["position", *words]:
                player.set_position(words)
            case ["go", *words]:
                player.go(words)
            case ["stop"]:
                player.stop()
            case ['{"type":', '"advice",', *_]:
                player.mind.advise(json.loads(line)["text"])
            case ["quit"]:
                break
    player.stop()


if __name__ == "__main__":
    main()
