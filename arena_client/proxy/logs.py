"""Logs that cannot outgrow their limit."""

import json
from datetime import UTC, datetime

import structlog


def cut_mark(omitted_bytes: int) -> bytes:
    return f"\n[{omitted_bytes} bytes left out]\n".encode()


class CappedLog:
    """Keeps the head and the tail of whatever is written."""

    def __init__(self, limit_bytes: int) -> None:
        self._half_bytes = limit_bytes // 2
        self._head = bytearray()
        self._tail = bytearray()
        self.omitted_bytes = 0

    def write(self, data: bytes) -> None:
        room = self._half_bytes - len(self._head)
        self._head += data[:room]
        if len(data) <= room:
            return
        self._tail += data[room:]
        excess = max(0, len(self._tail) - self._half_bytes)
        del self._tail[:excess]
        self.omitted_bytes += excess

    def line(self, text: str) -> None:
        self.write(f"{text}\n".encode(errors="replace"))

    def transcribe(self, mark: str, lines: list[str]) -> None:
        if lines:
            self.line(f"{mark} " + f"\n{mark} ".join(lines))

    def __bytes__(self) -> bytes:
        return bytes(self._head + (cut_mark(self.omitted_bytes) if self.omitted_bytes else b"") + self._tail)


class PublicLog:
    """The proxy's account of an attempt. Arenas publish it, so it holds no ticket, URL or bot's output."""

    def __init__(self, match: str, attempt: int) -> None:
        self._context = {"match": match, "attempt": attempt}
        self._lines: list[str] = []

    def event(self, event: str, **facts: object) -> None:
        structlog.get_logger().info(event, **self._context, **facts)
        timestamp = datetime.now(UTC).isoformat()
        self._lines.append(json.dumps({"timestamp": timestamp, "event": event, **self._context, **facts}))

    def __bytes__(self) -> bytes:
        return "".join(f"{line}\n" for line in self._lines).encode()
