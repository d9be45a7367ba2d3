"""Plays a JSON game without processes. Every message passes through the protocol's models."""

import json
import runpy
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from unittest.mock import patch

from arena_core.lines import ENGINE_MESSAGES, Ask, End, Occupant, Refuse, Start, Tell
from arena_games.catalog import find_game
from arena_games.json_games.referee import referee

NAMES = ("Ann", "Bob", *(f"Bot{seat}" for seat in range(3, 17)))


@dataclass
class Played:
    end: End | Refuse | None = None
    heard: dict = field(default_factory=lambda: defaultdict(list))
    frames: list = field(default_factory=list)
    prompts: list = field(default_factory=list)


def new_game(rules, seed=0, seats=2, **settings):
    given = find_game(rules.name).spec.settings_with(settings)
    return rules(seed, rules.settings_model.model_validate(given), seats)


def play(rules, bots, seed=0, names=None, people=(), **settings):
    """A bot is a function from a turn to a move, a line of text, or a status such as `TIMEOUT`.

    A bot that was late, and is sent nothing, is given None. In place of a bot, a status is its answer to
    `hello`.
    """
    names = names or NAMES[: len(bots) or 2]
    given = find_game(rules.name).spec.settings_with(settings)
    seats = [Occupant(name=name, person=seat in people or None) for seat, name in enumerate(names, 1)]
    start = Start(seed=seed, settings=given, seats=seats)
    conversation, played, replies = referee(rules, start.model_dump(mode="json")), Played(), None
    while played.end is None:
        message, replies = ENGINE_MESSAGES.validate_python(conversation.send(replies), context=len(names)), []
        if isinstance(message, Tell):
            played.heard[message.seat] += map(json.loads, message.send)
        elif isinstance(message, Ask):
            played.frames += [json.loads(message.frame)] if message.frame else []
            replies = [_reply(bots[each.seat - 1], each, played) for each in message.questions]
        else:
            played.end = message
    return played


TIMEOUT, GONE = object(), object()
THINKING_SECONDS = 4320


def _reply(bot, question, played):
    sent = [json.loads(line) for line in question.send]
    played.heard[question.seat] += sent
    played.prompts += filter(None, [question.prompt])
    if sent and sent[-1]["type"] == "hello":
        answer = {} if callable(bot) else bot
    else:
        answer = bot(sent[-1] if sent else None)
    if answer is TIMEOUT or answer is GONE:
        return {"seat": question.seat, "status": "gone" if answer is GONE else "timeout", "seconds": 0}
    line = answer if isinstance(answer, str) else json.dumps(answer)
    return {
        "seat": question.seat,
        "status": "ok",
        "lines": [line],
        "seconds": 0,
        "thinkingSeconds": THINKING_SECONDS,
    }


def example(game, name):
    """The `choose(turn)` of an example bot."""
    folder = find_game(game).example_bots[name]
    with patch.object(sys, "path", [str(folder), *sys.path]):
        return runpy.run_path(str(folder / "run.py"))["choose"]
