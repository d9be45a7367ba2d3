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
from arena_core.units import seconds
from arena_core.verdict import Fault, Reason, Verdict
from arena_operator.ports import Job, JobState

DOWNLOAD_PATIENCE = timedelta(minutes=5)
# For the proxy to unpack before the game and to store its files after it.
_HANDLING_SECONDS = 15 * 60
# Another attempt from the same inputs would end the same way.
_HOPELESS = (Reason.BAD_SETTINGS, Reason.RUNTIME_MISSING)

_POD_LOST = Verdict.platform_failed(Reason.POD_LOST, "The attempt was interrupted before it could report.")
_NEVER_STARTED = Verdict.platform_failed(
    Reason.UNSCHEDULABLE, "The pod did not start in time. Look at the Events of its Job and pod."
)


@dataclass(frozen=True)
class Observed:
    match: Match
    now: datetime
    job: Job
    """The latest attempt's. It is read before the report, so an ended Job's report is never missed."""
    report: Report | None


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
class Deliver:
    pass


@dataclass(frozen=True)
class Finish:
    """Let go of the Job and, if an arena has the files, of those too."""


Step = Stage | Launch | NoteStart | Wait | Abandon | RemoveJob | Record | Deliver | Finish


def decide(seen: Observed) -> Step:
    status = seen.match.status
    if status.verdict:
        return Deliver() if seen.match.spec.claim and not status.delivery else Finish()
    if status.inputs is None:
        return Stage()
    if not status.attempts:
        return Launch(1)
    attempt = status.attempts[-1]
    if attempt.ended_at:
        # The old Job goes first, so that a slot never has two.
        return Launch(attempt.number + 1) if seen.job.state is JobState.ABSENT else RemoveJob(attempt.number)

    limits = status.inputs.game.limits
    ending = _ending(seen, attempt, limits)
    if ending is None:
        has_just_started = seen.job.state is JobState.RUNNING and not attempt.started_at
        return NoteStart() if has_just_started else Wait(seen.job.trouble)
    return Abandon(ending.verdict) if _earns_another_attempt(seen, ending.verdict, limits) else Record(ending)


def attempt_seconds(limits: Limits) -> int:
    """Longer than any attempt whose proxy is still refereeing."""
    timeouts = (limits.start_timeout, limits.match_timeout, limits.exit_timeout)
    return round(sum(map(seconds, timeouts))) + _HANDLING_SECONDS


def gives_up_staging(match: Match, error: ExplainedError, now: datetime) -> bool:
    """An outage of ours is waited out, since each failed match uses up a real one."""
    claim = match.spec.claim
    is_overdue = now > (match.metadata.creation_timestamp or now) + DOWNLOAD_PATIENCE
    is_refused = isinstance(error, InputError)
    if claim:
        # The arena gives fresh URLs for each try, so even a refusal may pass.
        return now > claim.deadline or (error.reason == Reason.DOWNLOAD_FAILED and is_refused and is_overdue)
    return error.reason == Reason.DOWNLOAD_FAILED and (is_refused or is_overdue)


def _ending(seen: Observed, attempt: Attempt, limits: Limits) -> Report | None:
    report, job = seen.report, seen.job
    if report:
        # A clean report outranks the pod, which may die after writing it. A report of a fault does not:
        # to the proxy, a drain looks like a crash.
        is_overruled = job.trouble is not None and report.verdict.fault is not Fault.NONE
        return report.but(verdict=job.trouble) if is_overruled else report
    age_seconds = (seen.now - attempt.launched_at).total_seconds()
    if job.state is JobState.STARTING and age_seconds > seconds(limits.start_timeout):
        return Report(verdict=job.trouble or _NEVER_STARTED)
    # A pod on a lost node is never seen to end.
    is_overdue = age_seconds > seconds(limits.start_timeout) + attempt_seconds(limits)
    if job.state in (JobState.ENDED, JobState.ABSENT) or is_overdue:
        return Report(verdict=job.trouble or _POD_LOST)
    return None


def _earns_another_attempt(seen: Observed, verdict: Verdict, limits: Limits) -> bool:
    claim, attempts = seen.match.spec.claim, seen.match.status.attempts
    if not verdict.fault.is_ours or verdict.reason in _HOPELESS or (claim and seen.now > claim.deadline):
        return False
    # An interruption says nothing against the match, so only the overall bound counts it.
    reasons = [*(attempt.reason for attempt in attempts[:-1]), verdict.reason]
    failures = sum(reason is not Reason.POD_LOST for reason in reasons)
    return failures < limits.attempts and len(attempts) < MAX_ATTEMPTS
