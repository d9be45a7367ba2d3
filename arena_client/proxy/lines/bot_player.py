"""A launched bot as a player: what is sent, what comes back, and how long that took."""

import asyncio
import time
from collections import deque
from itertools import accumulate

from arena_client.proxy.bot import LINE_BYTES, Bot
from arena_client.proxy.launcher import Program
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

    def __init__(self, bot: Bot, program: Program, time_to_think: ThinkingTime) -> None:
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

    def tell(self, lines: list[str]) -> None:
        if self._program.unread_bytes > MAX_UNREAD_BYTES:
            self.offence = self.offence or Offence(Reason.TIMEOUT, "stopped reading its input")
        if self.offence:
            return
        self._transcribe(">", lines)
        self._program.write("".join(f"{line}\n" for line in lines).encode())

    async def ask(self, question: Question, *, is_step: bool) -> Reply:
        self.tell(question.send)
        if question.send:  # With nothing sent, it is the last question that goes on.
            self._time_to_think = self._time_to_think.asked()
        allowed_seconds = min(question.timeout_seconds, self._time_to_think.left_seconds)
        began = time.monotonic()
        try:
            with self._program.stdout_gate.closed_until(question.until):
                async with asyncio.timeout(allowed_seconds):
                    lines = await self._read_reply(question.until)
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
        )
        if lines:
            return reply
        await self._find_out_if_gone()
        if self.offence:
            return reply.but(status="gone")
        if allowed_seconds < question.timeout_seconds:
            self.offence = OUT_OF_THINKING_TIME
        return reply.but(status="timeout")

    def end(self) -> None:
        """Keep reading, so that a bot with more to say is not kept from exiting."""
        if not self._bot.launcher.is_kept:
            self._program.record(self._program.stdout, self._transcript, is_shown=False)

    def _count(self, spent_seconds: float, *, is_step: bool) -> None:
        self._time_to_think = self._time_to_think.after(spent_seconds)
        if is_step:
            self._steps += 1
            self._step_seconds += spent_seconds
            self._bot.avg_step_seconds = self._step_seconds / self._steps

    def _transcribe(self, mark: str, lines: list[str]) -> None:
        if lines:
            self._transcript.line(f"{mark} " + f"\n{mark} ".join(lines))

    async def _read_reply(self, until: str) -> list[str] | None:
        read: list[str] = []
        try:
            while not self.offence and (raw := await self._read_line()):
                read.append(line := raw.decode(errors="replace").rstrip())
                self._reply.append(line)
                if line and line.lstrip().startswith(until):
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
            self._transcribe("<", read)

    async def _read_line(self) -> bytes:
        try:
            return await self._program.stdout.readline()
        except ValueError:
            self.offence = Offence(Reason.OUTPUT_FLOOD, f"wrote a line of over {readable_size(LINE_BYTES)}")
            return b""

    async def _find_out_if_gone(self) -> None:
        ended = self._program.ended
        if self.offence is None and self._program.stdout.at_eof():
            await asyncio.wait([ended], timeout=1)
            if not ended.done():
                self.offence = Offence(Reason.CRASH, "closed its output")
        if self.offence is None and ended.done():
            self.offence = offence_of(ended.result(), self._bot.limits.bot)


def _last_of(lines: deque[str]) -> list[str]:
    totals = accumulate(map(len, reversed(lines)))
    return list(lines)[-sum(total <= CHARACTERS_KEPT for total in totals) :]
