"""The notes on a finished match's moves, and the advice that its bots were given."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from arena_core.channel import MAX_NOTES, NOTES_FILE, Note
from arena_core.verdict import MAX_ADVICE, SeatVerdict
from arena_server.models import Match, Participation, Viewer
from arena_server.website.logs import one_file


def has_notes(match: Match) -> bool:
    verdict = match.result.parsed_verdict
    return not match.is_withheld and verdict is not None and any(seat.notes for seat in verdict.seats)


def notes_for(viewer: Viewer, match: Match) -> list[list[Note]]:
    """Of each seat."""
    verdict, seats = match.result.parsed_verdict, match.participations.select_related("bot", "log")
    if not (verdict and has_notes(match)):
        return []
    return [_of_seat(viewer, seat, figures) for seat, figures in zip(seats, verdict.seats, strict=False)]


def _of_seat(viewer: Viewer, seat: Participation, figures: SeatVerdict) -> list[Note]:
    """Anybody may know that advice was given. That comes from the verdict, since a bot can write its logs."""
    may_read = seat.bot.notes_are_public or seat.bot.shows_logs_to(viewer)
    content = one_file(seat.log, NOTES_FILE) if figures.notes and seat.log and may_read else b""
    notes = list(_parsed(content))
    told = {note.step for note in notes if note.is_advice}
    untold = [
        Note(step=max(step, 0), text="", is_advice=True)
        for step in figures.advised_at or ()
        if step not in told
    ]
    return sorted(notes + untold, key=lambda note: note.step)


def _parsed(content: bytes) -> Iterator[Note]:
    for line in content.splitlines()[: MAX_NOTES + MAX_ADVICE]:
        with suppress(ValidationError):
            yield Note.model_validate_json(line)
