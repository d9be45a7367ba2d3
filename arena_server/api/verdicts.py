"""The full verdict, which a client may send with a result."""

from pydantic import ValidationError

from arena_core.model import first_mistake
from arena_core.verdict import Fault, Result, Verdict

MAX_VERDICT_CHARACTERS = 32_768


class BadVerdictError(Exception):
    pass


def read_verdict(text: str | None, result_type: str | None) -> Verdict | None:
    if not text:
        return None
    if len(text) > MAX_VERDICT_CHARACTERS:
        raise BadVerdictError(f"A verdict has at most {MAX_VERDICT_CHARACTERS} characters.")
    try:
        verdict = Verdict.model_validate_json(text)
    except ValidationError as error:
        raise BadVerdictError(f"Not a verdict ({first_mistake(error)}).") from None
    if verdict.result != result_type:
        raise BadVerdictError(f"The verdict's result is {verdict.result}, which is not the submitted type.")
    if verdict.result.was_played and verdict.fault.is_ours:
        raise BadVerdictError(f"A win, loss or tie cannot be the {verdict.fault}'s fault.")
    if not _agrees_with_its_seats(verdict):
        raise BadVerdictError("The verdict's seats do not agree with its result and fault.")
    texts = [
        verdict.message,
        *(
            t
            for seat in verdict.seats
            for t in (seat.name, *seat.tags, *seat.isolation, *(seat.models or ()))
        ),
    ]
    if any("\0" in text for text in texts):  # PostgreSQL cannot store one.
        raise BadVerdictError("Null characters are not allowed.")
    return verdict


def _agrees_with_its_seats(verdict: Verdict) -> bool:
    in_words, ranks = verdict.but(seats=[]), verdict.ranks
    if len(verdict.seats) in (0, 2):
        is_of_two = verdict.result is not Result.RANKED and verdict.fault is not Fault.SEATS
        return is_of_two and (ranks, verdict.blamed) == (in_words.ranks, in_words.blamed)
    if ranks is None:
        return True
    faults = {number: seat.reason for number, seat in enumerate(verdict.seats, 1) if seat.reason}
    derived = Verdict.ranked(ranks, verdict.reason, "", faults)
    given = [seat.rank for seat in verdict.seats]
    return (derived.ranks, derived.blamed, derived.fault) == (given, verdict.blamed, verdict.fault)
