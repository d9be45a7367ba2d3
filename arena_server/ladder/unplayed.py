"""Matches that should have decided a place, and counted for nobody."""

from django.db.models import F, Q, QuerySet, Subquery

from arena_server.ladder.queue import has_a_seat
from arena_server.models import Competition, Match, Outcome, Participation
from arena_server.reports.plans import only
from arena_server.rules.series import MAX_VOIDS


def unplayed_deciders(competition: Competition) -> QuerySet[Match]:
    rounds = [round.pk for round in competition.rounds.defer("roster") if round.goes_by_points]
    # These few have an index of their own. By its entries, every seat of the competition would be read.
    first = Match.objects.filter(competition__in=only(competition.pk)).order_by("competition_id", "pk")
    uncounted = Participation.objects.filter(
        outcome=Outcome.NONE, match__gte=Subquery(first.values("pk")[:1])
    )
    # The round as a sum, so that no database goes through all of its matches. An outcome means an end.
    void = Match.objects.alias(of=F("round") + 0).filter(
        ~has_a_seat(Q(entry__is_disqualified=True)),
        pk__in=uncounted.order_by().values("match"),
        of__in=rounds,
        repeated_as=None,
    )
    # A series plays another match in its place, until it gives up.
    return void.filter(Q(series=None) | Q(series__voids__gte=MAX_VOIDS))
