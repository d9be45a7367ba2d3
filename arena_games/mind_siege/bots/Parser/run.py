"""Solves puzzles of order from the plainest sentences, and guesses the rest. That gets it almost nowhere."""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable
from itertools import permutations
from typing import Any

NAME = r"\b([A-Z][aeiou](?:lin|rek|vor|nul|dal|sim|tov))\b"
VALUE = rf"(?:the [a-z ]+ of )?{NAME}(?:'s [a-z ]+?)?"
CLUES: dict[str, Callable[..., bool]] = {
    rf"{NAME} [a-z ]*(?:before|ahead of|below|left of) {NAME}": lambda a, b: a < b,
    rf"{NAME} [a-z ]*(?:after|behind|above|right of) {NAME}": lambda a, b: a > b,
    rf"{VALUE} is (?:less|smaller) than {VALUE}": lambda a, b: a < b,
    rf"{VALUE} (?:exceeds|is greater than|is larger than) {VALUE}": lambda a, b: a > b,
    rf"{VALUE} is (?:exactly )?one (?:more|greater) than {VALUE}": lambda a, b: a == b + 1,
    rf"nobody comes between {NAME} and {NAME}": lambda a, b: abs(a - b) == 1,
    rf"{VALUE} is odd": lambda a: a % 2 == 1,
    rf"{VALUE} is even": lambda a: a % 2 == 0,
}


def solve(text: str) -> int:
    opening, *facts, question = text.split("\n")
    names, asked = list(dict.fromkeys(re.findall(NAME, opening))), re.findall(NAME, question)
    if len(names) != 6 or len(asked) != 1 or asked[0] not in names:
        return 1
    worlds = [dict(zip(names, places, strict=True)) for places in permutations(range(1, 7))]
    for sentence in re.split(r"\. ?", " ".join(facts)):
        for pattern, holds in CLUES.items():
            if (found := re.fullmatch(pattern, sentence.strip("- "))) and set(found.groups()) <= set(names):
                worlds = [each for each in worlds if holds(*map(each.get, found.groups()))] or worlds
    return Counter(world[asked[0]] for world in worlds).most_common(1)[0][0]


def choose(turn: dict[str, Any]) -> dict[str, Any]:
    return {"answers": [solve(text) for text in turn["puzzles"]]}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] != "end":
            print(json.dumps(choose(message) if message["type"] == "turn" else {}), flush=True)
