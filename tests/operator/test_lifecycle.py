from dataclasses import replace
from datetime import timedelta

import pytest

from arena_core.attempt import Report
from arena_core.errors import InputError, OutageError
from arena_core.resources.match import MAX_ATTEMPTS, Attempt, Delivery, Seat
from arena_core.resources.meta import conditions_for
from arena_core.verdict import Reason, Verdict
from arena_operator.lifecycle import (
    Abandon,
    Deliver,
    Finish,
    Launch,
    NoteStart,
    Observed,
    Record,
    RemoveJob,
    Stage,
    Turn,
    Wait,
    WaitForSlot,
    WaitInQueue,
    Withdraw,
    decide,
    verdict_for_giving_up,
)
from arena_operator.ports import AttemptStatus, JobState

from tests.support.matches import CLAIM, INPUTS, NOW, a_match

WIN = Verdict.played(1, Reason.RULES, "Mate.")
TIE = Verdict.played(None, Reason.RULES, "Stalemate.")
CRASH = Verdict.forfeited([2], Reason.CRASH, "Second exited.")
ENGINE_CRASH = Verdict.game_failed(Reason.GAME_CRASHED, "The engine exited.")
BAD_SETTINGS = Verdict.game_failed(Reason.BAD_SETTINGS, "No such clock.")
DRAIN = Verdict.platform_failed(Reason.POD_LOST, "Drained.")
NO_IMAGE = Verdict.platform_failed(Reason.IMAGE_PULL_FAILED, "No such image.")
DELIVERED = Delivery(state="Delivered", message="", at=NOW)
ABSENT, STARTING, RUNNING, ENDED = JobState


def seen(
    job=ABSENT, trouble=None, report=None, *, earlier=(), is_open=True, minutes=0, started_at=NOW, **facts
):
    """`earlier` lists why the attempts before the latest ended."""
    attempts = [
        Attempt(number=number, launched_at=NOW, ended_at=NOW, reason=reason)
        for number, reason in enumerate(earlier, 1)
    ]
    if is_open:
        attempts.append(Attempt(number=len(attempts) + 1, launched_at=NOW, started_at=started_at))
    match = a_match(**{"inputs": INPUTS, "attempts": attempts, **facts})
    return Observed(
        match,
        NOW + timedelta(minutes=minutes),
        AttemptStatus(job, trouble),
        report and Report(verdict=report),
    )


def record(verdict):
    return Record(Report(verdict=verdict))


def queued(*, minutes, admitted_after_minutes=None, **facts):
    waiting = seen(STARTING, minutes=minutes, **{"started_at": None, **facts})
    if admitted_after_minutes is None:
        return replace(waiting, job=AttemptStatus(STARTING, is_suspended=True))
    return replace(
        waiting, job=AttemptStatus(STARTING, admitted_at=NOW + timedelta(minutes=admitted_after_minutes))
    )


def test_waiting_in_a_queue_is_no_failure_to_start_and_the_clock_runs_from_admission():
    assert decide(queued(minutes=600)) == Wait(is_suspended=True)
    assert decide(queued(minutes=600, admitted_after_minutes=600)) == Wait(has_no_node=True)
    assert decide(queued(minutes=611, admitted_after_minutes=600)).cause.reason is Reason.UNSCHEDULABLE


def test_a_job_that_is_suspended_in_mid_game_is_played_again_as_a_new_attempt():
    assert decide(queued(minutes=5, started_at=NOW)).cause.reason is Reason.POD_LOST


def test_a_claimed_match_leaves_its_queue_when_the_arena_has_stopped_waiting():
    assert decide(queued(minutes=70, claim=CLAIM)).report.verdict.reason is Reason.UNSCHEDULABLE


def played_until(observed, minutes):
    """Its first attempt, under a lease."""
    first, *later = observed.match.status.attempts
    first = first.but(started_at=NOW, ended_at=NOW + timedelta(minutes=minutes))
    status = observed.match.status.but(attempts=[first, *later])
    spec = observed.match.spec.but(claim=CLAIM.but(id="leased"))
    return replace(observed, match=observed.match.but(spec=spec, status=status))


@pytest.mark.parametrize(("minutes", "is_given_up"), [(125, False), (185, True)])
def test_a_leased_match_waits_for_a_pod_afresh_after_a_long_game_is_interrupted(minutes, is_given_up):
    facts = {"earlier": [Reason.POD_LOST], "minutes": minutes, "claim": CLAIM}
    in_queue = played_until(queued(**facts), 120)
    unpulled = played_until(seen(STARTING, NO_IMAGE, started_at=None, **facts), 120)
    refusal = verdict_for_giving_up(in_queue.match, OutageError("ApiUnreachable", ""), in_queue.now)
    endings = [isinstance(decide(in_queue), Record), isinstance(decide(unpulled), Record), bool(refusal)]
    assert endings == [is_given_up] * 3


CASES = {
    "a new match is staged": (seen(inputs=None, is_open=False), Stage()),
    "a staged match is launched": (seen(is_open=False), Launch(1)),
    "a starting pod is awaited": (seen(STARTING, started_at=None), Wait(has_no_node=True)),
    "what holds a pod up is passed on": (seen(STARTING, NO_IMAGE), Wait(NO_IMAGE, has_no_node=True)),
    "a pod that never starts costs an attempt": (seen(STARTING, NO_IMAGE, minutes=11), Abandon(NO_IMAGE)),
    "the start is noted": (seen(RUNNING, started_at=None), NoteStart()),
    "a game is not cut short at the arena's deadline": (seen(RUNNING, claim=CLAIM, minutes=70), Wait()),
    "a report does not wait for its Job to end": (seen(RUNNING, report=WIN), record(WIN)),
    "a report outlives its pod": (seen(ABSENT, report=WIN), record(WIN)),
    "a clean report outranks a drain": (seen(ENDED, DRAIN, WIN), record(WIN)),
    "a drain outranks a reported crash": (seen(ENDED, DRAIN, CRASH), Abandon(DRAIN)),
    "a late view of its start does not": (seen(STARTING, NO_IMAGE, CRASH), record(CRASH)),
    "a bot's fault earns no other attempt": (seen(ENDED, report=CRASH), record(CRASH)),
    "the game's fault does": (seen(ENDED, report=ENGINE_CRASH), Abandon(ENGINE_CRASH)),
    "but only up to a bound": (
        seen(report=ENGINE_CRASH, earlier=[Reason.GAME_CRASHED] * 2),
        record(ENGINE_CRASH),
    ),
    "and only while the arena waits": (
        seen(report=ENGINE_CRASH, claim=CLAIM, minutes=61),
        record(ENGINE_CRASH),
    ),
    "and not if it is bound to recur": (seen(report=BAD_SETTINGS), record(BAD_SETTINGS)),
    "interruptions are not failures": (seen(ENDED, DRAIN, earlier=[Reason.POD_LOST] * 5), Abandon(DRAIN)),
    "though they too end": (
        seen(ENDED, DRAIN, earlier=[Reason.POD_LOST] * (MAX_ATTEMPTS - 1)),
        record(DRAIN),
    ),
    "the old Job goes first": (seen(ENDED, earlier=[Reason.POD_LOST], is_open=False), RemoveJob(1)),
    "and then the next starts": (seen(ABSENT, earlier=[Reason.POD_LOST], is_open=False), Launch(2)),
    "the recorded verdict is final": (seen(report=TIE, verdict=WIN, claim=CLAIM), Deliver()),
    "a delivered match is let go": (seen(verdict=WIN, claim=CLAIM, delivery=DELIVERED), Finish()),
    "a match of no arena is not delivered": (seen(verdict=WIN), Finish()),
}


@pytest.mark.parametrize(("observed", "step"), CASES.values(), ids=CASES.keys())
def test_next_step(observed, step):
    assert decide(observed) == step


@pytest.mark.parametrize("observed", [seen(ABSENT), seen(ENDED), seen(RUNNING, minutes=600)])
def test_a_job_that_vanishes_ends_or_outstays_every_limit_without_a_report_is_lost(observed):
    assert decide(observed).cause.reason is Reason.POD_LOST


REFUSED, DOWN = InputError("DownloadFailed", ""), OutageError("DownloadFailed", "")
STAGING = {
    "a wrong URL fails at once": (None, REFUSED, 0, True),
    "an origin that is down gets some time": (None, DOWN, 4, False),
    "but not for ever": (None, DOWN, 6, True),
    "our own cache is always awaited": (None, OutageError("CacheUnreachable", ""), 600, False),
    "and so is a Game": (None, InputError("UnknownGame", ""), 600, False),
    "a claimed match tries fresh URLs": (CLAIM, REFUSED, 4, False),
    "for a while": (CLAIM, REFUSED, 6, True),
    "an outage does not use up a claimed match": (CLAIM, DOWN, 59, False),
    "until the arena has stopped waiting": (CLAIM, DOWN, 61, True),
}


@pytest.mark.parametrize(("claim", "error", "minutes", "gives_up"), STAGING.values(), ids=STAGING.keys())
def test_when_staging_gives_up(claim, error, minutes, gives_up):
    first_try = conditions_for("Reconciling", error.reason, "", previous=[], now=NOW) if minutes else []
    verdict = verdict_for_giving_up(
        a_match(claim=claim, conditions=first_try), error, NOW + timedelta(minutes=minutes)
    )
    assert (verdict is not None) is gives_up


KILLED = Verdict.forfeited([2], Reason.LAUNCHER_KILLED, "Second lost its launcher.").but(steps=41)


def with_job(observed, **facts):
    return replace(observed, job=replace(observed.job, **facts))


WEIGHED = {
    "a killed launcher waits for the pod to say why": (seen(RUNNING, report=KILLED), Wait(has_report=True)),
    "also just after the proxy has ended": (
        with_job(seen(ENDED, report=KILLED), settles_at=NOW + timedelta(seconds=1)),
        Wait(has_report=True),
    ),
    "with no other cause, the bot did it": (seen(ENDED, report=KILLED), record(KILLED)),
    "the other seat's OOM kill is no excuse": (
        with_job(seen(ENDED, report=KILLED), out_of_memory={1}),
        record(KILLED),
    ),
    "its own is the reason": (
        with_job(seen(RUNNING, report=KILLED), out_of_memory={2}),
        record(
            Verdict.forfeited(
                [2], Reason.OUT_OF_MEMORY, "Second went over its 512 MiB of memory at step 41."
            ).but(steps=41)
        ),
    ),
    "an eviction that names a seat is that seat's loss": (
        with_job(seen(ENDED, DRAIN), overfull_seat=1),
        record(Verdict.forfeited([1], Reason.DISK_FULL, "First filled its disk, which got the pod evicted.")),
    ),
    "unless the game was already over": (with_job(seen(ENDED, DRAIN, WIN), overfull_seat=1), record(WIN)),
    "a surplus claim waits for its slot": (
        replace(seen(is_open=False), behind="ladder-811"),
        WaitForSlot("ladder-811"),
    ),
    "a claimed match outlasts pods that cannot start": (
        seen(STARTING, NO_IMAGE, minutes=11, earlier=[Reason.IMAGE_PULL_FAILED] * 4, claim=CLAIM),
        Abandon(NO_IMAGE),
    ),
    "one of no arena does not": (
        seen(STARTING, NO_IMAGE, minutes=11, earlier=[Reason.IMAGE_PULL_FAILED] * 2),
        record(NO_IMAGE),
    ),
    "a mended Game is tried at once": (
        replace(seen(STARTING, NO_IMAGE), has_game_changed=True),
        Abandon(NO_IMAGE),
    ),
}


@pytest.mark.parametrize(("observed", "step"), WEIGHED.values(), ids=WEIGHED.keys())
def test_what_only_the_platform_knows(observed, step):
    assert decide(observed) == step


def test_a_job_that_gets_no_pod_says_so_long_before_its_deadline():
    assert "quota" in decide(seen(STARTING, minutes=1)).trouble.message


def test_a_download_has_its_time_from_its_first_try_however_long_that_was_in_coming():
    assert verdict_for_giving_up(a_match(), DOWN, NOW + timedelta(hours=5)) is None


def test_a_pod_that_has_a_node_and_is_slow_to_start_is_not_said_to_lack_one():
    cause = decide(with_job(seen(STARTING, minutes=11, started_at=None), node="node")).cause
    assert (cause.reason, "startTimeout" in cause.message) == (Reason.CONTAINER_FAILED, True)


def not_admitted(observed):
    return replace(observed, turn=Turn(is_admitted=False))


def crowded(*, minutes=0, is_over_quota=False, **facts):
    waiting = seen(STARTING, minutes=minutes, **{"started_at": None, **facts})
    return with_job(waiting, lack_of_room="Full", is_over_quota=is_over_quota)


IN_THE_QUEUE = {
    "a match is staged before its turn": (not_admitted(seen(inputs=None, is_open=False)), Stage()),
    "and waits for it for ever": (not_admitted(seen(is_open=False, minutes=10**6)), WaitInQueue()),
    "a pod waits for room": (crowded(minutes=9), WaitInQueue("Full")),
    "and is renewed where it would time out": (crowded(minutes=11), Withdraw()),
    "it makes way": (not_admitted(crowded()), Withdraw()),
    "but not once it has a node": (not_admitted(with_job(seen(STARTING), node="node")), Wait()),
    "nor once it has reported": (not_admitted(crowded(report=WIN)), record(WIN)),
    "a full quota is not left to Kubernetes' backoff": (crowded(is_over_quota=True), Withdraw()),
}


@pytest.mark.parametrize(("observed", "step"), IN_THE_QUEUE.values(), ids=IN_THE_QUEUE.keys())
def test_waiting_costs_no_attempt_and_no_timeout(observed, step):
    assert decide(observed) == step


def test_a_claimed_match_waits_for_room_only_as_long_as_its_arena_does():
    late = not_admitted(seen(is_open=False, claim=CLAIM, minutes=61))
    assert decide(late).report.verdict.reason is Reason.UNSCHEDULABLE


def test_an_oom_kill_of_one_of_many_changes_its_reason_and_no_rank():
    reported = Verdict.ranked([3, 1, 2], Reason.RULES, "Over.", {2: Reason.LAUNCHER_KILLED})
    assert decide(seen(RUNNING, report=reported)) == Wait(has_report=True)
    verdict = decide(with_job(seen(RUNNING, report=reported), out_of_memory={2})).report.verdict
    assert (verdict.reason, verdict.ranks) == ("Rules", [2, 3, 1])
    assert [seat.reason for seat in verdict.seats] == [None, "OutOfMemory", None]


@pytest.mark.parametrize("seat", [{"type": "person"}, {"zip": {"arenaBot": 1}, "advised": True}])
def test_a_match_whose_secrets_somebody_sees_gets_another_attempt_only_if_it_never_began(seat):
    facts = {"seats": [Seat(name="Seen", **seat), a_match().spec.seats[1]], "claim": CLAIM}
    assert decide(seen(ENDED, DRAIN, **facts)) == record(DRAIN)
    assert decide(seen(STARTING, NO_IMAGE, started_at=None, minutes=20, **facts)) == Abandon(NO_IMAGE)
