"""Reads and writes one JSON object a line. The thinking is in bot.py."""

import json
import sys

from bot import choose

# Standard output is for the referee, and must be flushed. Print your own notes to sys.stderr.
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "hello":
        print("{}", flush=True)
    elif message["type"] == "turn":
        print(json.dumps(choose(message)), flush=True)
