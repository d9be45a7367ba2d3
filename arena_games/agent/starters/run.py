"""Reads and writes the game's JSON lines, and answers in time however slow the model is."""

import json
import math
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

import game
from chats import Json
from mind import Mind

SHARE_OF_THE_CLOCK = 0.8
SHARE_OF_THINKING_TIME = 0.1
SECONDS_A_PLAN = 60


class Player:
    def __init__(self, hello: Json) -> None:
        self._mind = Mind(hello, look=lambda: self._turn)
        self._seconds = SHARE_OF_THE_CLOCK * float(hello["settings"]["moveSeconds"])
        self._turn: Json = {}
        self._thought: SimpleQueue[Json | None] | None = None
        self._turns_to_rest = 0

    def answer(self, turn: Json) -> Json:
        self._turn = turn
        if game.TURNS_A_PLAN:
            return self._keep_up(game.TURNS_A_PLAN)
        seconds = min(self._seconds, SHARE_OF_THINKING_TIME * turn.get("thinkingSeconds", math.inf))
        move = None
        with suppress(Empty):
            move = self._think(seconds).get(timeout=seconds)
        return self._or_fallback(move)

    def advise(self, text: str) -> None:
        self._mind.advise(text)
        self._turns_to_rest = 0

    def _or_fallback(self, move: Json | None) -> Json:
        print(self._mind.aside(move))
        return game.fallback(self._turn) if move is None else move

    def _keep_up(self, turns_a_plan: int) -> Json:
        """In real time, the game goes on while the model thinks, and its scans see the latest turn."""
        self._turns_to_rest -= 1
        if self._thought is None:
            if self._turns_to_rest > 0:
                return {}
            self._thought, self._turns_to_rest = self._think(SECONDS_A_PLAN), turns_a_plan
        try:
            # With instant answers from both seats, the match would be over before the first reply.
            plan = self._thought.get(timeout=self._seconds)
        except Empty:
            return {}
        self._thought = None
        return self._or_fallback(plan)

    def _think(self, seconds: float) -> SimpleQueue[Json | None]:
        thought: SimpleQueue[Json | None] = SimpleQueue()
        deadline = time.monotonic() + seconds

        def think() -> None:
            move = None
            try:
                move = self._mind.decide(deadline)
            finally:
                thought.put(move)

        Thread(target=think, daemon=True).start()
        return thought


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # A model's notes may hold anything.
    player = Player(json.loads(input()))
    print("{}", flush=True)
    for message in map(json.loads, sys.stdin):
        if message["type"] == "turn":
            print(json.dumps(player.answer(message)), flush=True)
        elif message["type"] == "advice":
            player.advise(message["text"])
        elif "mistake" in message:
            print("Illegal move:", message["mistake"], file=sys.stderr)


if __name__ == "__main__":
    main()
