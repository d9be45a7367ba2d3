"""The chess engine as a program: it carries the referee's messages over standard input and output."""

import json
import sys

from arena_games.chess.referee import Message, referee


def main() -> None:
    conversation = referee(_read())
    message = next(conversation)
    while True:
        print(json.dumps(message), flush=True)
        if message["type"] in ("end", "refuse"):
            return
        message = conversation.send(_read()["replies"] if message["type"] == "ask" else [])


def _read() -> Message:
    line = sys.stdin.buffer.readline()
    if not line:
        sys.exit("The proxy hung up before the game ended.")
    message: Message = json.loads(line)
    return message


if __name__ == "__main__":
    main()
