"""How many matches wait for a client. It takes no lock and writes nothing, so it can be asked often."""

from collections.abc import Sequence

from django.db.models import Q, Sum

from arena_server.ladder.choosing import open_for_claims
from arena_server.ladder.entrants import fit_to_play
from arena_server.ladder.queue import open_to
from arena_server.ladder.rounds import has_had_its_rounds, next_round_size
from arena_server.ladder.scheduling import may_begin
from arena_server.models import Competition, Game, Match, Switches, User


def backlog(client: User, game_names: Sequence[str]) -> int:
    """Of those games, or with none named, of all."""
    if not Switches.current().ladder:
        return 0
    games = Game.objects.filter(name__in=game_names) if game_names else Game.objects.all()
    playing = open_for_claims(list(games.values_list("pk", flat=True)), is_trusted=client.is_trusted)
    offered = open_to(client).filter(game__in=games)
    queued = offered.filter(Q(round=None) | Q(competition__in=playing), status=Match.Status.QUEUED)
    freed = offered.filter(status=Match.Status.STARTED, freed__isnull=False)
    made = queued.count() + freed.exclude(competition__status=Competition.Status.FROZEN).count()
    return made + sum(map(_still_to_be_made, playing.defer("rules")))


def _still_to_be_made(competition: Competition) -> int:
    """A claim makes them. So without these, a client that has scaled to nothing would never come back."""
    unfinished = competition.rounds.filter(finished=None)
    if unqueued := unfinished.aggregate(all=Sum("unqueued"))["all"]:
        return int(unqueued)
    under_way = Match.objects.filter(
        round__in=unfinished, status__in=(Match.Status.QUEUED, Match.Status.STARTED)
    )
    if under_way.exists() or not may_begin(competition):
        return 0
    if competition.has_series:
        return fit_to_play(competition).count() // 2
    return 0 if has_had_its_rounds(competition) else next_round_size(competition)
