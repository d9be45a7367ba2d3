"""An arena with poker, whose rooms' matches a test claims and ends by itself."""

from arena_core.abilities import Ability
from arena_core.bots import BotType
from arena_core.channel import key_for

from tests.support.arena import manage
from tests.support.ladder import Referee
from tests.support.seats import Socket, Visits

# isort: split
from arena_server.ladder.claims import Slot, claim


def visits(arena, name):
    return Visits(arena.http, manage.add_token(name))


class LiveReferee(Referee):
    """It has a lease, and can seat people."""

    def claim(self):
        ability = Ability(bot_types=list(BotType), seats=[2, 3])
        return claim(Slot(self.token, f"slot-{next(self._slots)}", [ability], holder="the-referee"))

    def key_of(self, match):
        return key_for(self.token.digest, type(match).objects.get(pk=match.pk).claim_id)

    def dial(self, url, match, key=None):
        return Socket(url, f"/live/matches/{match.pk}/channel", key or self.key_of(match))
