"""`arenactl explain`: a match's timeline, the evidence, and the next step."""

from collections.abc import Iterator
from datetime import datetime

from arena_core.errors import ExplainedError
from arena_core.model import Model
from arena_core.resources.match import Match
from arena_core.units import readable_score, readable_size
from arena_core.verdict import Fault, Result
from arena_operator.cluster.api import Cluster
from arena_operator.cluster.job import job_name
from arena_operator.cluster.labels import MATCH_LABEL
from arena_operator.ports import Json
from arenactl.cluster.cache import cache_for
from arenactl.operators.match_logs import stored_logs
from arenactl.operators.next_steps import next_step
from arenactl.operators.reading import read_match
from arenactl.progress import pairing
from arenactl.terminal import printable

LAST_LINES = 8


class Moment(Model):
    at: datetime
    what: str


class Explanation(Model):
    match: str
    phase: str | None
    reason: str | None
    summary: str
    timeline: list[Moment]
    evidence: list[str]
    next_step: str

    def lines(self) -> Iterator[str]:
        yield self.summary
        yield "\nTimeline"
        yield from (f"  {moment.at:%Y-%m-%d %H:%M:%S}Z  {moment.what}" for moment in self.timeline)
        yield "\nEvidence"
        yield from (f"  {fact}" for fact in self.evidence or ["None yet."])
        yield f"\nNext step\n  {self.next_step}"


async def explain_match(cluster: Cluster, name: str, *, as_json: bool) -> None:
    match = await read_match(cluster, name)
    pods = await cluster.list("pods", {MATCH_LABEL: match.name})
    explanation = explained(match, pods, await cluster.list("events"), await _log_tails(cluster, match))
    if as_json:
        print(explanation.to_json(indent=2))
    else:
        print(*(printable(line) for text in explanation.lines() for line in text.split("\n")), sep="\n")


def explained(match: Match, pods: list[Json], events: list[Json], log_tails: list[str]) -> Explanation:
    status, ready = match.status, match.status.ready
    state = f"{status.phase}. {ready.message}" if ready else "No operator has seen it."
    moments = [Moment(at=at, what=what) for at, what in _recorded(match) if at] + _warnings(match, events)
    return Explanation(
        match=match.name,
        phase=status.phase,
        reason=status.reason,
        summary=f"{match.name}, {pairing(match)} at {match.spec.game}: {state}",
        timeline=sorted(moments, key=lambda moment: moment.at),
        evidence=[*_facts(match), *(fact for pod in pods for fact in _facts_of_pod(pod)), *log_tails],
        next_step=next_step(match),
    )


def _recorded(match: Match) -> Iterator[tuple[datetime | None, str]]:
    status, claim = match.status, match.spec.claim
    origin = (
        f"Claimed by the slot {claim.slot} of {match.spec.arena}, as its match {claim.number}."
        if claim
        else None
    )
    yield match.metadata.creation_timestamp, origin or "Created."
    for attempt in status.attempts:
        name = f"Attempt {attempt.number}"
        yield attempt.launched_at, f"{name} was launched, as the Job {job_name(match, attempt.number)}."
        yield attempt.started_at, f"{name} was running on {attempt.node or 'its node'}."
        yield (
            attempt.ended_at,
            f"{name} ended with {attempt.reason} (fault: {attempt.fault}). {attempt.message}",
        )
    if status.delivery:
        yield status.delivery.at, f"{status.delivery.state}. {status.delivery.message}"
    yield status.finished_at, f"{status.phase}."


def _warnings(match: Match, events: list[Json]) -> list[Moment]:
    """Kubernetes' own, about the match's Jobs and pods. It keeps them for an hour."""
    jobs = {job_name(match, attempt.number) for attempt in match.status.attempts}
    moments = []
    for event in events:
        kind, name = event["involvedObject"].get("kind"), event["involvedObject"].get("name", "")
        job = {"Job": name, "Pod": name.rpartition("-")[0]}.get(kind)
        if job in jobs and event.get("type") == "Warning":
            what = f"{kind} {name}: {event.get('reason')}. {event.get('message')}"
            moments.append(Moment(at=event["metadata"]["creationTimestamp"], what=what))
    return moments


def _facts(match: Match) -> Iterator[str]:
    verdict, inputs = match.status.verdict, match.status.inputs
    if verdict:
        yield f"Verdict: {verdict.result} by {verdict.reason} at step {verdict.steps}, fault {verdict.fault}."
        for number, seat in enumerate(verdict.seats, 1):
            figures = (
                verdict.result is Result.RANKED and f"rank {seat.rank}",
                seat.score is not None and f"score {readable_score(seat.score)}",
                verdict.fault is Fault.SEATS and seat.at_fault and f"at fault for {seat.reason}",
                seat.avg_step_seconds and f"{seat.avg_step_seconds * 1000:.1f} ms a step",
                seat.peak_memory_bytes and f"{readable_size(seat.peak_memory_bytes)} at most",
                seat.model_use and seat.model_use.calls and f"{seat.model_use.total_tokens:,} model tokens",
                f"confined in {', '.join(seat.isolation)}" if seat.isolation else None,
            )
            yield f"Seat {number}, {seat.name}: {'; '.join(map(str, filter(None, figures))) or 'no figures'}."
        if use := verdict.engine_model_use:
            yield f"The engine used {use.total_tokens:,} model tokens."
    if inputs:
        bot = inputs.game.limits.bot
        yield f"Seed {inputs.seed}. A bot's limits: memory {bot.memory}, CPU {bot.cpu}, disk {bot.disk}."
    if spent := match.seconds_by_phase():
        yield "Time: " + ", ".join(f"{phase} {seconds:.0f} s" for phase, seconds in spent.items()) + "."


def _facts_of_pod(pod: Json) -> Iterator[str]:
    yield f"The pod {pod['metadata']['name']} is {pod['status'].get('phase')}."
    for container in pod["status"].get("containerStatuses", []):
        for state, detail in container.get("state", {}).items():
            yield (
                f"  {container['name']}: {state} {detail.get('reason', '')}".rstrip()
                + f" ({container['image']})"
            )


async def _log_tails(cluster: Cluster, match: Match) -> list[str]:
    """From the logs of whoever the verdict blames."""
    verdict, outputs = match.status.verdict, match.status.outputs
    if not (verdict and outputs) or verdict.fault in (Fault.NONE, Fault.PLATFORM):
        return []
    seats = verdict.blamed
    lines = []
    try:
        async with cache_for(cluster, match) as cache:
            async for title, content in stored_logs(cache, outputs, seats):
                if title.endswith(("/launch.log", "/stderr.log", "/") if seats else "game.log"):
                    tail = content.decode(errors="replace").splitlines()[-LAST_LINES:]
                    lines += [f"The end of {title}:", *(f"  {line[:300]}" for line in tail)]
    except ExplainedError as error:
        return [f"The logs cannot be read. {error}"]
    return lines
