"""A match's life, as one pure function from what is observed to the next step.

Every step is safe to repeat: an effect comes first and the status that records it second, so a crash
between the two only means that the effect is asked for again.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from arena_core.attempt import Report
from arena_core.errors import ExplainedError, InputError
from arena_core.resources.game import Limits
from arena_core.resources.match import MAX_ATTEMPTS, Attempt, Match
from arena_core.seats import SeatNumber
from arena_core.units import readable_size, seconds
from arena_core.verdict import Fault, Reason, SeatVerdict, Verdict
from arena_operator.ports import AttemptStatus, JobState

DOWNLOAD_PATIENCE = timedelta(minutes=5)
QUEUE_PATIENCE = timedelta(days=1)
# For the proxy to unpack before the game and to store its files after it.
_HANDLING_SECONDS = 15 * 60
# Another attempt from the same inputs would end the same way.
_HOPELESS = (Reason.BAD_SETTINGS, Reason.RUNTIME_MISSING, Reason.NO_ISOLATION, Reason.MODEL_KEY_REFUSED)
START_FAILURES = (Reason.IMAGE_PULL_FAILED, Reason.UNSCHEDULABLE, Reason.CONTAINER_FAILED)
_POD_SECONDS = 30

_POD_LOST = Verdict.platform_failed(Reason.POD_LOST, "The attempt was interrupted before it could report.")
_NEVER_STARTED = Verdict.platform_failed(
    Reason.UNSCHEDULABLE, "The pod has not started. Look at the Events of its Job, and at any quota."
)
_SLOW_TO_START = Verdict.platform_failed(
    Reason.CONTAINER_FAILED,
    "The pod has a node, but did not start in time. Look at its Events, or raise the Game's startTimeout.",
)
_NO_ROOM_IN_TIME = Verdict.platform_failed(
    Reason.UNSCHEDULABLE,
    "There was no room for it before the arena's deadline. Add room, or use fewer slots.",
)
_PREEMPTED = Verdict.platform_failed(Reason.POD_LOST, "The Job was suspended in mid-game.")
_NEVER_ADMITTED = Verdict.platform_failed(
    Reason.UNSCHEDULABLE, "No queue admitted the Job in time. Check that Kueue runs, and has quota for it."
)


@dataclass(frozen=True)
class Turn:
    """What the queue says of a match."""

    is_admitted: bool = True
    obstacle: str | None = None
    """Why its pod would find no place even if no other match were running."""
    since: datetime | None = None


@dataclass(frozen=True)
class Observed:
    match: Match
    now: datetime
    job: AttemptStatus
    """The latest attempt's. It is read before the report, so an ended Job's report is never missed."""
    report: Report | None
    behind: str | None = None
    """The match that has this one's slot. Overlapping claims can take two matches for one token."""
    has_game_changed: bool = False
    """Whether the Game differs from the staged one. It is looked up only while a pod cannot start."""
    is_unwanted: bool = False
    """Whether its arena has said that our claim to it has ended."""
    turn: Turn = Turn()


@dataclass(frozen=True)
class WaitForSlot:
    behind: str


@dataclass(frozen=True)
class WaitInQueue:
    lack_of_room: str | None = None
    """Set once it has been admitted, and its pod has found none."""
    obstacle: str | None = None


@dataclass(frozen=True)
class Withdraw:
    """Take back a Job whose pod never had a node. That attempt is forgotten."""


@dataclass(frozen=True)
class Stage:
    """Fix the game, the seed and the files that every attempt will play."""


@dataclass(frozen=True)
class Launch:
    attempt: int


@dataclass(frozen=True)
class NoteStart:
    pass


@dataclass(frozen=True)
class Wait:
    trouble: Verdict | None = None
    has_report: bool = False
    is_suspended: bool = False
    has_no_node: bool = False


@dataclass(frozen=True)
class Abandon:
    """End the attempt without a result, to play again."""

    cause: Verdict


@dataclass(frozen=True)
class RemoveJob:
    attempt: int


@dataclass(frozen=True)
class Record:
    report: Report


@dataclass(frozen=True)
class Drop:
    """End a match that its arena no longer wants. There is nothing to deliver."""


@dataclass(frozen=True)
class Deliver:
    pass


@dataclass(frozen=True)
class Finish:
    """Let go of the Job and, if an arena has the files, of those too."""


Pause = WaitForSlot | WaitInQueue | Wait
Step = Pause | Stage | Launch | Withdraw | NoteStart | Abandon | RemoveJob | Record | Drop | Deliver | Finish


def decide(seen: Observed) -> Step:
    status = seen.match.status
    if status.verdict:
        return Deliver() if seen.match.spec.claim and not status.delivery else Finish()
    if seen.is_unwanted:
        return Drop()
    # A game that is over keeps its result, or its loser could cancel it.
    if (why := seen.match.cancellation) is not None and not seen.report:
        return Record(Report(verdict=Verdict.cancelled(f"It was cancelled ({why[:200]}).")))
    if seen.behind and not status.attempts:
        return WaitForSlot(seen.behind)
    if status.inputs is None:
        return Stage()
    if seen.match.has_open_attempt:
        return _decide_on_open_attempt(seen, status.attempts[-1], status.inputs.game.limits)
    # The old Job goes first, so that a slot never has two.
    if seen.job.state is not JobState.ABSENT:
        return RemoveJob(status.attempts[-1].number)
    return Launch(len(status.attempts) + 1) if seen.turn.is_admitted else wait_in_queue(seen)


def wait_in_queue(seen: Observed, lack_of_room: str | None = None) -> WaitInQueue | Record:
    """It costs no attempt and no timeout. Only an arena's patience ends it."""
    if _is_past_deadline(seen.match, seen.now):
        return Record(Report(verdict=_NO_ROOM_IN_TIME))
    return WaitInQueue(lack_of_room, seen.turn.obstacle)


def _decide_on_open_attempt(seen: Observed, attempt: Attempt, limits: Limits) -> Step:
    job = seen.job
    # Waiting in a queue is no failure to start.
    age_seconds = (
        seen.now - max(attempt.launched_at, job.admitted_at or attempt.launched_at)
    ).total_seconds()
    if job.lack_of_room and not (seen.report or attempt.started_at):
        # A Job that waited on would be short of its deadline, or of Kubernetes' next try at its pod.
        needs_renewal = job.is_over_quota or age_seconds > max(seconds(limits.start_timeout), _POD_SECONDS)
        must_go = needs_renewal or seen.has_game_changed or not seen.turn.is_admitted
        return Withdraw() if must_go else wait_in_queue(seen, job.lack_of_room)
    if job.is_suspended and not seen.report:
        ending = _ending_in_kueue(seen, attempt)
        if ending is None:
            return Wait(is_suspended=True)
    else:
        ending = _ending(seen, age_seconds, limits)
    if ending:
        return (
            Abandon(ending.verdict)
            if _earns_another_attempt(seen, ending.verdict, limits)
            else Record(ending)
        )
    if job.state is JobState.RUNNING and not attempt.started_at:
        return NoteStart()
    has_no_node = job.state is JobState.STARTING and job.node is None
    trouble = job.trouble or (_NEVER_STARTED if has_no_node and age_seconds > _POD_SECONDS else None)
    return Wait(trouble, has_report=seen.report is not None, has_no_node=has_no_node)


def is_safe_on_stale_view(step: Step) -> bool:
    """Whether it is right, or at worst early, even if the Job is no longer as it was last seen."""
    is_clean = isinstance(step, Record) and step.report.verdict.fault is Fault.NONE
    return is_clean or step in (Wait(), Wait(has_no_node=True), NoteStart())


def is_stray(match: Match, attempt: int) -> bool:
    """A leader that has fallen behind can create a Job that the match is already done with."""
    return match.is_done or attempt < len(match.status.attempts)


def is_worth_keeping(attempt: Attempt) -> bool:
    """Whether its pod has something to show, and ends by itself."""
    shows_nothing = (Reason.POD_LOST, Reason.CANCELLED, Reason.UNSCHEDULABLE, Reason.IMAGE_PULL_FAILED)
    return attempt.fault not in (None, Fault.NONE) and attempt.reason not in shows_nothing


def may_take_a_changed_game(match: Match) -> bool:
    """Nothing has been played yet, and the Game as it was staged may be why."""
    attempts = match.status.attempts
    return bool(attempts or match.status.reason) and all(
        attempt.reason in START_FAILURES for attempt in attempts
    )


def attempt_seconds(limits: Limits) -> int:
    """Longer than any attempt whose proxy is still refereeing."""
    timeouts = (limits.start_timeout, limits.match_timeout, limits.exit_timeout)
    return round(sum(map(seconds, timeouts))) + _HANDLING_SECONDS


def verdict_for_giving_up(match: Match, error: ExplainedError, now: datetime) -> Verdict | None:
    """Of a match that cannot be staged or launched.

    An outage of ours is waited out, since each failed match uses up a real one.
    """
    claim = match.spec.claim
    # From the first try, which may have been long in coming.
    tried_at = match.status.ready.last_transition_time if match.status.ready else now
    is_overdue = now > tried_at + DOWNLOAD_PATIENCE
    is_refused = isinstance(error, InputError)
    is_download = error.reason in (Reason.DOWNLOAD_FAILED, Reason.IMAGE_PULL_FAILED)
    if claim is None:
        gives_up = is_download and (is_refused or is_overdue)
    elif error.reason == Reason.BAD_SETTINGS:  # A competition's, which nobody here can mend.
        return Verdict.game_failed(Reason.BAD_SETTINGS, str(error))
    else:
        # The arena gives fresh URLs for each try, so even a refusal may pass.
        gives_up = _is_past_deadline(match, now) or (is_download and is_refused and is_overdue)
    usual = Reason.CONTAINER_FAILED if match.status.inputs else Reason.DOWNLOAD_FAILED
    reason = Reason(error.reason) if is_download else usual
    return Verdict.platform_failed(reason, str(error)) if gives_up else None


def _is_past_deadline(match: Match, now: datetime) -> bool:
    """A lease outlasts any game, so its wait for a pod begins afresh when an attempt has played."""
    if (claim := match.spec.claim) is None:
        return False
    played = (each for each in match.status.attempts if each.started_at and each.reason not in START_FAILURES)
    ends = [attempt.ended_at for attempt in played if attempt.ended_at and claim.id]
    return now > claim.deadline + (max([claim.started_at, *ends]) - claim.started_at)


def _ending_in_kueue(seen: Observed, attempt: Attempt) -> Report | None:
    if attempt.started_at:
        return Report(verdict=_PREEMPTED)
    if seen.now > attempt.launched_at + QUEUE_PATIENCE or _is_past_deadline(seen.match, seen.now):
        return Report(verdict=_NEVER_ADMITTED)
    return None


def _ending(seen: Observed, age_seconds: float, limits: Limits) -> Report | None:
    report, job = seen.report, seen.job
    # A clean report outranks the pod, which may die after writing it.
    if report and report.verdict.fault is Fault.NONE:
        return report
    # A pod on a lost node is never seen to end.
    is_overdue = age_seconds > seconds(limits.start_timeout) + attempt_seconds(limits)
    if job.overfull_seat and job.overfull_seat <= len(seen.match.spec.seats):
        name = seen.match.spec.seats[job.overfull_seat - 1].name
        message = f"{name} filled its disk, which got the pod evicted."
        verdict = Verdict.forfeited(
            [job.overfull_seat], Reason.DISK_FULL, message, len(seen.match.spec.seats)
        )
        return report.but(verdict=verdict) if report else Report(verdict=verdict)
    if unplayable := _unplayable_images(seen):
        return Report(verdict=unplayable)
    if report:
        weighed = _weighed(report.verdict, seen, limits, is_overdue)
        return report.but(verdict=weighed) if weighed else None
    is_late = age_seconds > seconds(limits.start_timeout) or seen.has_game_changed
    if job.state is JobState.STARTING and is_late:
        return Report(verdict=job.trouble or (_SLOW_TO_START if job.node else _NEVER_STARTED))
    if job.state in (JobState.ENDED, JobState.ABSENT) or is_overdue:
        return Report(verdict=job.trouble or _POD_LOST)
    return None


def _unplayable_images(seen: Observed) -> Verdict | None:
    """An author's image that can never start must not hold a slot, nor void its match."""
    seats, inputs = seen.match.spec.seats, seen.match.status.inputs
    fixed = [seat.image for seat in inputs.seats] if inputs else []
    blamed = [
        seat
        for seat, image in enumerate(fixed, 1)
        if image and image.reference and seat in seen.job.unusable_images
    ]
    if not blamed:
        return None
    names = " and ".join(seats[seat - 1].name for seat in blamed)
    message = f"No container starts from the image of {names}. Try it with `arenactl check --runtime docker`."
    return Verdict.never_played(blamed, Reason.BAD_BOT_IMAGE, message, len(seats)).with_figures(
        [SeatVerdict(name=seat.name) for seat in seats]
    )


def _weighed(reported: Verdict, seen: Observed, limits: Limits, is_overdue: bool) -> Verdict | None:
    """To the proxy, a drain or an OOM kill looks like a launcher that its bot has killed."""
    job = seen.job
    # What once kept the pod from starting may be old news, and is no excuse for a bot.
    if job.trouble and (job.state is not JobState.STARTING or reported.fault.is_ours):
        return job.trouble
    if Reason.LAUNCHER_KILLED not in reported.reasons:
        return reported
    if starved := [seat for seat in reported.blamed if seat in job.out_of_memory]:
        return _out_of_memory(reported, starved, seen.match, limits)
    is_unsettled = job.state is JobState.RUNNING or (job.settles_at is not None and seen.now < job.settles_at)
    return None if is_unsettled and not is_overdue else reported


def _out_of_memory(reported: Verdict, starved: list[SeatNumber], match: Match, limits: Limits) -> Verdict:
    names = " and ".join(match.spec.seats[seat - 1].name for seat in starved)
    memory = limits.bot.memory_bytes
    deed = f"went over its {readable_size(memory)} of memory" if memory else "used up its node's memory"
    seats = [
        seat.but(reason=Reason.OUT_OF_MEMORY) if number in starved else seat
        for number, seat in enumerate(reported.seats, 1)
    ]
    if reported.reason is not Reason.LAUNCHER_KILLED:  # The others played on.
        return reported.but(seats=seats, message=f"{reported.message} {names} {deed}.")
    when = f"at step {reported.steps}" if reported.result.was_played else "before the game began"
    return reported.but(seats=seats, reason=Reason.OUT_OF_MEMORY, message=f"{names} {deed} {when}.")


def _earns_another_attempt(seen: Observed, verdict: Verdict, limits: Limits) -> bool:
    claim, attempts = seen.match.spec.claim, seen.match.status.attempts
    if not verdict.fault.is_ours or verdict.reason in _HOPELESS:
        return False
    if seen.match.spec.is_played_once and verdict.reason not in (*START_FAILURES, Reason.DOWNLOAD_FAILED):
        return False
    # A claim that we renew has no end of its own, but a match that cannot start here must not be kept.
    is_renewed = claim is not None and claim.id is not None
    if _is_past_deadline(seen.match, seen.now) and (not is_renewed or verdict.reason in START_FAILURES):
        return False
    # An interruption says nothing against the match. Nor does a pod that cannot start, and a claimed
    # match is worth keeping until that is mended. Only the overall bound counts those.
    excused = (Reason.POD_LOST, *(START_FAILURES if claim or seen.has_game_changed else ()))
    reasons = [*(attempt.reason for attempt in attempts[:-1]), verdict.reason]
    failures = sum(reason not in excused for reason in reasons)
    return failures < limits.attempts and len(attempts) < MAX_ATTEMPTS
