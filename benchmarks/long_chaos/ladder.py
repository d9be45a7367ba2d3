"""Fills the open arena with work that comes to an exact number of matches."""

import io
import math

from arena_server import manage
from arena_server.ladder.versions import add_version
from arena_server.models import Bot, Game, StoredFile, User, exclusively

from tests.support.arena import zip_of

MAX_BOTS = 25
LEARNER = "Learner"
# A bot that saves its data plays one match at a time, so more would hold up the run.
MATCHES_FOR_EACH_OF_THE_LEARNERS = 100
MIN_MATCHES = 3


def fill(match_count: int) -> str:
    """A rated round robin, a bot that learns, and requested matches for the rest. Gives a client's token."""
    manage.add_user("author")
    Game.objects.create(name="chess", replay_extension="pgn")
    learners = max(2, match_count // MATCHES_FOR_EACH_OF_THE_LEARNERS)
    bot_count = max(count for count in range(MAX_BOTS + 1) if math.comb(count, 2) <= match_count - learners)
    rounds, requested = divmod(match_count - learners, math.comb(bot_count, 2))
    bots = [_bot(f"Bot{number}") for number in range(bot_count)]
    manage.add_round_robin("Ladder", bots, rounds=rounds)
    manage.add_round_robin("Lessons", [_bot(LEARNER), _bot("Teacher")], rounds=learners)
    if requested:
        manage.add_match(*bots[:2], count=requested)
    manage.add_user("cluster", client=True)
    return manage.add_token("cluster")


def _bot(name: str) -> str:
    with StoredFile.storing(io.BytesIO(zip_of({"run.py": f"# {name}"}))) as zip, exclusively():
        bot = Bot.objects.create(
            name=name,
            owner=User.objects.get(username="author"),
            game=Game.objects.get(),
            type="python",
            zip=zip,
            data_enabled=name == LEARNER,
        )
        add_version(bot, zip, needs_trial=False)
    return name
