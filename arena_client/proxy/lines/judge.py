"""From an engine's last word to a verdict."""

from collections.abc import Mapping

from arena_client.proxy.offences import Offence, forfeit
from arena_core.lines import End
from arena_core.verdict import SEATS, Reason, SeatNumber, Verdict, opponent


def judge(
    end: End, offences: Mapping[SeatNumber, Offence], names: Mapping[SeatNumber, str], step: int
) -> Verdict:
    """The engine says who lost. Where that bot is gone, the proxy knows better why."""
    reason = Reason(end.reason)
    if reason in (Reason.RULES, Reason.STEP_LIMIT, Reason.SURRENDER):
        return Verdict.played(end.winner, reason, end.message)
    offenders = SEATS if end.winner is None else (opponent(end.winner),)
    if all(seat in offences for seat in offenders):
        return forfeit({seat: offences[seat] for seat in offenders}, names, step or None)
    if step == 0:
        return Verdict.never_played(offenders, Reason.START_FAILED, end.message)
    return Verdict.forfeited(offenders, reason, end.message)
