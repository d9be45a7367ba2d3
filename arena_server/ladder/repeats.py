"""When a lost match is queued again. A client repeats its own attempts, so that is for another's sake."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from arena_core.verdict import Fault
from arena_server.ladder.slots import Slot, has_another_client
from arena_server.models import Cause, Match, Participation, Result

MAX_ATTEMPTS = 3
# Then the other client seems not to be coming, and a round must not wait for ever.
KEPT_FOR_OTHERS = timedelta(minutes=10)


def is_worth_repeating(result: Result, seats: Sequence[Participation], *, is_overdue: bool) -> bool:
    match, verdict = result.match, result.parsed_verdict
    if match.attempt >= MAX_ATTEMPTS or match.kind == Match.Kind.ROOM or _was_cut_short(match, seats):
        return False
    if verdict is None:  # Its client has gone, or is AI Arena's own, which makes one attempt.
        return is_overdue or seats[0].cause == Cause.ERROR
    # A fault of the game goes with the match's inputs, and would recur anywhere.
    return verdict.fault is Fault.PLATFORM and has_another_client(match)


def kept_from(slot: Slot) -> list[int]:
    """The queued repeats of matches that this client has just failed to play."""
    recent = Match.objects.filter(
        status=Match.Status.QUEUED, attempt__gt=1, created__gt=timezone.now() - KEPT_FOR_OTHERS
    )
    own = Q(repeats__lease__holder=slot.holder) if slot.holder else Q(repeats__assigned_to=slot.token.user)
    return list(
        recent.filter(own, repeats__result__verdict__fault=Fault.PLATFORM).values_list("pk", flat=True)
    )


def _was_cut_short(match: Match, seats: Sequence[Participation]) -> bool:
    """By a deadline, or by its competition's end."""
    if not (match.round and (competition := match.competition)):
        return False
    is_before_deadline = competition.frozen and not competition.is_bracket and not seats[0].is_frozen
    return bool(competition.ended or is_before_deadline)
