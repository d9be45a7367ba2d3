"""What a bot did wrong, and the verdict that follows."""

from collections.abc import Mapping
from dataclasses import dataclass

from arena_client.proxy.launcher import how_it_ended
from arena_core.resources.game import Allowance
from arena_core.seats import SeatNumber
from arena_core.units import byte_count, readable_size
from arena_core.verdict import Reason, Result, Verdict
from bot_controller.messages import Ending


@dataclass(frozen=True)
class Offence:
    reason: Reason
    deed: str
    """Completes a sentence that starts with the bot's name."""


OUT_OF_THINKING_TIME = Offence(Reason.TIMEOUT, "used up its thinking time")


class DecidedError(Exception):
    """Something has settled the verdict before the game could."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict = verdict


def launcher_lost() -> DecidedError:
    """Its child never ran, so is not to blame."""
    message = "A launcher ended before it could start its program. Look in its container's log."
    return DecidedError(Verdict.platform_failed(Reason.CONTAINER_FAILED, message))


def offence_of(ending: Ending | None, allowance: Allowance) -> Offence:
    """Why a program that should be running is not."""
    if ending is None:
        return Offence(Reason.LAUNCHER_KILLED, how_it_ended(ending))
    match ending.exceeded:
        case "memory" if allowance.memory_bytes is not None:
            memory = readable_size(allowance.memory_bytes)
            return Offence(Reason.OUT_OF_MEMORY, f"went over its {memory} of memory")
        case "disk":
            return Offence(
                Reason.DISK_FULL, f"went over its {readable_size(byte_count(allowance.disk))} of disk"
            )
        case "processes":
            return Offence(Reason.TOO_MANY_PROCESSES, f"went over its {allowance.processes} processes")
        case "free disk":
            return Offence(Reason.DISK_FULL, "took most of the room that its machine's disk had left")
        case "threads":
            return Offence(Reason.TOO_MANY_PROCESSES, f"went over its {allowance.max_threads} threads")
        case "cpu":
            return Offence(Reason.TOO_MANY_PROCESSES, "kept more threads busy than its CPU allows")
    return Offence(Reason.CRASH, how_it_ended(ending))


def told(name: str, offence: Offence, step: int | None) -> str:
    return f"{name} {offence.deed} {f'at step {step}' if step else 'before the game began'}."


def forfeit(
    offences: Mapping[SeatNumber, Offence], names: Mapping[SeatNumber, str], step: int | None
) -> Verdict:
    """They have ended the game. `names` are of all seats, and `step` is None if it had not begun."""
    deeds = " and ".join(f"{names[seat]} {offence.deed}" for seat, offence in sorted(offences.items()))
    faults = {
        seat: fault_for(offence.reason, has_begun=step is not None) for seat, offence in offences.items()
    }
    if len(names) == 2 and step is not None and list(faults.values()) == [Reason.SURRENDER]:
        return Verdict.ranked(
            [seat in faults for seat in names], Reason.SURRENDER, f"{deeds} at step {step}."
        )
    when = "before the game began. Look in its log" if step is None else f"at step {step}"
    verdict = Verdict.ranked([1] * len(names), faults[min(faults)], f"{deeds} {when}.", faults)
    return verdict.but(result=Result.INITIALIZATION_ERROR) if step is None else verdict


def fault_for(reason: Reason, *, has_begun: bool) -> Reason:
    return Reason.START_FAILED if not has_begun and reason in (Reason.CRASH, Reason.TIMEOUT) else reason
