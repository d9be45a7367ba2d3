"""A person, or a program on another machine, as a player."""

from arena_client.proxy.live.channel import Channel
from arena_client.proxy.live.seat_feed import MAX_LINE_CHARACTERS, SeatFeed
from arena_client.proxy.logs import CappedLog
from arena_client.proxy.offences import OUT_OF_THINKING_TIME, DecidedError, Offence
from arena_core.lines import Question, Reply
from arena_core.thinking import ThinkingTime
from arena_core.verdict import Reason, Verdict

JOIN_SECONDS = 90
NEVER_CAME = Offence(Reason.TIMEOUT, "did not take the seat")
_RESIGNED = Offence(Reason.SURRENDER, "resigned")


class RemotePlayer:
    def __init__(
        self, feed: SeatFeed, channel: Channel, transcript: CappedLog, time_to_think: ThinkingTime
    ) -> None:
        self.offence: Offence | None = None
        self._feed = feed
        self._channel = channel
        self._transcript = transcript
        self._time_to_think = time_to_think

    def tell(self, lines: list[str], prompt: str | None = None) -> None:
        if any(len(line) > MAX_LINE_CHARACTERS for line in lines):
            message = (
                f"A remote seat's lines have at most {MAX_LINE_CHARACTERS} characters, and not this game's."
            )
            raise DecidedError(Verdict.game_failed(Reason.BAD_SETTINGS, message))
        self._transcript.transcribe(">", lines)
        self._feed.tell(lines, prompt)

    async def ask(self, question: Question, *, is_step: bool) -> Reply:
        if self.offence:
            return Reply(seat=question.seat, status="gone", seconds=0)
        feed, began = self._feed, self._channel.now()
        self.tell(question.send, question.prompt)
        if question.send:
            self._time_to_think = self._time_to_think.asked()
        allowed_seconds = min(question.timeout_seconds, self._time_to_think.left_seconds)
        lines: list[str] = []
        while not (lines or feed.has_resigned):
            feed.ask(question.until, began + allowed_seconds)
            await self._channel.wait(
                feed, lambda: feed.has_moved or feed.has_resigned, began + allowed_seconds
            )
            if not feed.has_moved:
                break
            lines = self._reply_in(feed.take_move(), question.until)
        elapsed = min(self._channel.now() - began, allowed_seconds)
        self._time_to_think = self._time_to_think.after(elapsed)
        if not lines and feed.has_resigned:
            self.offence = _RESIGNED
        status = "ok" if lines else "gone" if self.offence else "timeout"
        if status == "timeout" and allowed_seconds < question.timeout_seconds:
            self.offence = OUT_OF_THINKING_TIME
        left_seconds = self._time_to_think.asked().left_seconds
        return Reply(
            seat=question.seat, status=status, lines=lines, seconds=elapsed, thinking_seconds=left_seconds
        )

    def end(self) -> None:
        pass

    def _reply_in(self, move: list[str], until: str) -> list[str]:
        """An engine may rely on the last line being the one that it waits for. Without one, we ask again."""
        self._transcript.transcribe("<", move)
        lines = [line for line in map(str.rstrip, move) if not self._feed.take_aside(line)]
        ends = (count for count, line in enumerate(lines, 1) if line and line.lstrip().startswith(until))
        return lines[: next(ends, 0)]
