"""What one seat has been sent and has noted, for whoever attends it, and what they have sent in turn."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

from arena_client.proxy.live.pieces import as_many_as_fit
from arena_core.channel import (
    FALLBACK,
    MAX_NOTE_CHARACTERS,
    MAX_NOTES,
    NOTE,
    Advice,
    Asked,
    Lines,
    Move,
    Note,
    Notes,
    Resign,
    Resume,
    ToProxy,
    is_aside,
)
from arena_core.resources.match import Seat
from arena_core.seats import SeatNumber
from arena_core.verdict import MAX_ADVICE, SeatVerdict

KEPT_CHARACTERS = 2**21
MAX_LINE_CHARACTERS = 2**19
_NOTES_A_MESSAGE = 200


class SeatFeed:
    """Nothing is sent until somebody attends, and the lines of an ordinary bot are not even kept."""

    def __init__(self, number: SeatNumber, seat: Seat, step: Callable[[], int]) -> None:
        self.number, self.seat = number, seat
        self.is_attended = self.has_resigned = False
        self.heard = asyncio.Event()
        """Set when the one who attends has come, moved or resigned."""
        self.on_news: Callable[[], None] = lambda: None
        self.on_advice: Callable[[str], None] | None = None
        self._step = step
        self._keeps_lines = seat.type.is_remote or bool(seat.advised)
        self._lines: deque[str] = deque()
        self._oldest = self._characters = 0
        self._prompt: str | None = None
        self._question: Asked | None = None
        self._deadline = 0.0
        self._moves = 0
        self._move: list[str] | None = None
        self._notes: list[Note] = []
        self._advised_at: list[int] = []
        self._fallback_moves = 0
        self._sent_lines = self._sent_notes = 0
        self._has_news = False

    # From the referee

    def tell(self, lines: list[str], prompt: str | None = None) -> None:
        if not (self._keeps_lines and (lines or prompt)):
            return
        self._prompt = prompt or self._prompt
        for line in lines:
            self._lines.append(line[:MAX_LINE_CHARACTERS])
            self._characters += len(self._lines[-1]) + 1
        while self._characters > KEPT_CHARACTERS:
            self._characters -= len(self._lines.popleft()) + 1
            self._oldest += 1
        self._announce()

    def ask(self, until: str, deadline: float) -> None:
        """One that went unanswered keeps its number, so a late move answers the next ask, as a bot's does."""
        if self._question is None:
            self._announce()
        self._question, self._deadline = Asked(number=self._moves + 1, until=until, seconds=0), deadline

    @property
    def has_moved(self) -> bool:
        return self._move is not None

    def take_move(self) -> list[str]:
        move, self._move, self._question = self._move or [], None, None
        self._moves += 1
        return move

    def take_aside(self, line: str) -> bool:
        """Says whether the seat's line is one."""
        if line == FALLBACK:
            self._fallback_moves += 1
        elif line.startswith(NOTE) and len(self._notes) < MAX_NOTES:
            self._note(Note(step=self._step(), text=line.removeprefix(NOTE)[:MAX_NOTE_CHARACTERS]))
        return is_aside(line)

    @property
    def notes_file(self) -> bytes:
        return "".join(f"{note.to_json()}\n" for note in self._notes).encode()

    def added_to(self, figures: SeatVerdict) -> SeatVerdict:
        return figures.but(
            notes=len(self._notes) or None,
            fallback_moves=self._fallback_moves or None,
            advised_at=self._advised_at or None,
        )

    # From the channel

    def hear(self, message: ToProxy) -> None:
        match message:
            case Resume():
                self.is_attended = True
                self._sent_lines, self._sent_notes = message.lines, message.notes
                self._announce()
            case Move() if self._question and message.question == self._question.number:
                self._move = self._move or message.lines
            case Resign():
                self.has_resigned = True
            case Advice() if self.seat.advised and self.on_advice and len(self._advised_at) < MAX_ADVICE:
                self._advised_at.append(self._step())
                self._note(Note(step=self._step(), text=message.text, is_advice=True))
                self.on_advice(message.text)
        self.heard.set()

    def news(self, now: float) -> Iterator[Lines | Notes]:
        if not self.is_attended:
            return
        while notes := self._notes[self._sent_notes : self._sent_notes + _NOTES_A_MESSAGE]:
            self._sent_notes += len(notes)
            yield Notes(seat=self.number, first=self._sent_notes - len(notes), notes=notes)
        while self._has_news and self._keeps_lines:
            yield self._next_lines(now)

    def _next_lines(self, now: float) -> Lines:
        end = self._oldest + len(self._lines)
        first = min(max(self._sent_lines, self._oldest), end)
        unsent = list(islice(reversed(self._lines), end - first))
        lines = as_many_as_fit(reversed(unsent))
        self._sent_lines = first + len(lines)
        self._has_news = self._sent_lines < end
        is_open = self._question and not (self._has_news or self.has_moved)
        question = self._question if is_open else None
        return Lines(
            seat=self.number,
            first=first,
            lines=lines,
            is_oldest=0 < first == self._oldest or None,
            prompt=self._prompt,
            question=question and question.but(seconds=round(max(self._deadline - now, 0), 3)),
        )

    def _note(self, note: Note) -> None:
        self._notes.append(note)
        if self.is_attended:
            self.on_news()

    def _announce(self) -> None:
        self._has_news = True
        self.on_news()
