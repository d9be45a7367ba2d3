"""A launched bot as a player: what is sent, what comes back, and how long that took."""

import asyncio
import json
import time
from collections import deque
from itertools import accumulate

from arena_client.proxy.bot import LINE_BYTES, Bot
from arena_client.proxy.launcher import Program
from arena_client.proxy.live.seat_feed import SeatFeed
from arena_client.proxy.offences import OUT_OF_THINKING_TIME, Offence, offence_of
from arena_core.lines import Question, Reply
from arena_core.thinking import ThinkingTime
from arena_core.units import readable_size
from arena_core.verdict import Reason

LINES_KEPT = 256
# Escaped for the engine, a character can take twelve bytes. Much more would let a bot exhaust its memory.
CHARACTERS_KEPT = 2 * LINE_BYTES
MAX_REPLY_LINES = 100_000
MAX_REPLY_BYTES = 8 * 2**20
MAX_UNREAD_BYTES = 8 * 2**20


class BotPlayer:
    """A bot is read only while it is asked. In between, its output waits in the pipe."""

    def __init__(self, bot: Bot, program: Program, feed: SeatFeed, time_to_think: ThinkingTime) -> None:
        self.offence: Offence | None = None
        """Why the bot is gone."""
        self._bot = bot
        self._program = program
        self._time_to_think = time_to_think
        self._transcript = bot.log("transcript.log")
        self._reply: deque[str] = deque(maxlen=LINES_KEPT)
        self._reply_lines = self._reply_bytes = 0
        self._steps = 0
        self._step_seconds = 0.0
        self._feed = feed
        feed.on_advice = self._advise
        self._was_advised = False
        # For a restart: its questions from before the first step, and what it has yet to answer.
        self._set_up: list[tuple[list[str], str]] = []
        self._unanswered: deque[str] = deque(maxlen=MAX_REPLY_LINES if bot.restarts_left else 0)
        self._has_begun = False
        self._restarting: asyncio.Task[None] | None = None

    def tell(self, lines: list[str], prompt: str | None = None) -> None:
        if self._program.unread_bytes > MAX_UNREAD_BYTES:
            self.offence = self.offence or Offence(Reason.TIMEOUT, "stopped reading its input")
        if self.offence:
            return
        self._feed.tell(lines)
        self._unanswered.extend(lines)
        if not self._restarting:
            self._write(lines)

    async def ask(self, question: Question, *, is_step: bool) -> Reply:
        self._has_begun |= is_step
        self.tell(question.send)
        if question.recap:
            self._unanswered = deque(question.recap, self._unanswered.maxlen)
        if question.send:  # With nothing sent, it is the last question that goes on.
            self._time_to_think = self._time_to_think.asked()
        allowed_seconds = min(question.timeout_seconds, self._time_to_think.left_seconds)
        began = time.monotonic()
        try:
            async with asyncio.timeout(allowed_seconds):
                lines = await self._read_through_restarts(question.until)
        except TimeoutError:
            lines = None
        elapsed = time.monotonic() - began
        self._count(elapsed, is_step=is_step)
        reply = Reply(
            seat=question.seat,
            status="ok",
            lines=lines or [],
            seconds=elapsed,
            thinking_seconds=self._time_to_think.asked().left_seconds,
            advised=self._was_advised or None,
        )
        self._was_advised = False
        if lines:
            if self._unanswered and not self._has_begun:
                self._set_up.append((list(self._unanswered), question.until))
            self._unanswered.clear()
            return reply
        await self._find_out_if_gone()
        if self.offence:
            return reply.but(status="gone")
        if allowed_seconds < question.timeout_seconds:
            self.offence = OUT_OF_THINKING_TIME
        return reply.but(status="timeout")

    def end(self) -> None:
        """Keep reading, so that a bot with more to say is not kept from exiting."""
        self._feed.on_advice = None
        if self._restarting:
            self._restarting.cancel()
        if not self._bot.launcher.is_kept:
            self._program.record(self._program.stdout, self._transcript, is_shown=False)

    def _count(self, spent_seconds: float, *, is_step: bool) -> None:
        self._time_to_think = self._time_to_think.after(spent_seconds)
        if is_step:
            self._steps += 1
            self._step_seconds += spent_seconds
            self._bot.avg_step_seconds = self._step_seconds / self._steps

    def _write(self, lines: list[str]) -> None:
        self._transcript.transcribe(">", lines)
        self._program.write("".join(f"{line}\n" for line in lines).encode())

    def _advise(self, text: str) -> None:
        self._was_advised = True
        self.tell([json.dumps({"type": "advice", "text": text})])

    async def _read_through_restarts(self, until: str) -> list[str] | None:
        while True:
            if self._restarting:
                await asyncio.shield(self._restarting)  # In real time, it outlasts many questions.
            with self._program.stdout_gate.closed_until(until):
                lines = await self._read_reply(until)
            if lines or self.offence or not self._bot.restarts_left:
                return lines
            await asyncio.wait([self._program.ended], timeout=1)
            if not self._may_restart:
                return None
            self._restarting = asyncio.create_task(self._restart())

    @property
    def _may_restart(self) -> bool:
        """Not after passing a limit, nor for a bot that has never got as far as a step."""
        ended = self._program.ended
        if not (self._bot.restarts_left and self._has_begun and ended.done()):
            return False
        return offence_of(ended.result(), self._bot.limits.bot).reason is Reason.CRASH

    async def _restart(self) -> None:
        try:
            if (program := await self._bot.restart()) is None:
                self.offence = Offence(Reason.CRASH, "crashed, and could not be started again")
                return
            self._program = program
            self._reply.clear()
            for lines, until in self._set_up:
                self._write(lines)
                if not await self._read_reply(until):
                    return
            self._write(list(self._unanswered))
        finally:
            self._restarting = None

    async def _read_reply(self, until: str) -> list[str] | None:
        read: list[str] = []
        try:
            while not self.offence and (raw := await self._read_line()):
                read.append(line := raw.decode(errors="replace").rstrip())
                is_aside = line.startswith("@") and self._feed.take_aside(line)
                if not is_aside:
                    self._reply.append(line)
                if line and not is_aside and line.lstrip().startswith(until):
                    reply = _last_of(self._reply)
                    self._reply.clear()
                    self._reply_lines = self._reply_bytes = 0
                    return reply
                self._reply_lines += 1
                self._reply_bytes += len(raw)
                if self._reply_lines > MAX_REPLY_LINES or self._reply_bytes > MAX_REPLY_BYTES:
                    self.offence = Offence(Reason.OUTPUT_FLOOD, "kept writing without finishing its reply")
                if self._reply_lines % LINES_KEPT == 0:
                    # Buffered lines never yield, and another seat's clock may be running.
                    await asyncio.sleep(0)
            return None
        finally:
            self._transcript.transcribe("<", read)

    async def _read_line(self) -> bytes:
        try:
            return await self._program.stdout.readline()
        except ValueError:
            self.offence = Offence(Reason.OUTPUT_FLOOD, f"wrote a line of over {readable_size(LINE_BYTES)}")
            return b""

    async def _find_out_if_gone(self) -> None:
        if self._restarting:
            return
        ended = self._program.ended
        if self.offence is None and self._program.stdout.at_eof():
            await asyncio.wait([ended], timeout=1)
            if not ended.done():
                self.offence = Offence(Reason.CRASH, "closed its output")
        if self.offence is None and ended.done() and not self._may_restart:
            self.offence = offence_of(ended.result(), self._bot.limits.bot)


def _last_of(lines: deque[str]) -> list[str]:
    totals = accumulate(map(len, reversed(lines)))
    return list(lines)[-sum(total <= CHARACTERS_KEPT for total in totals) :]
