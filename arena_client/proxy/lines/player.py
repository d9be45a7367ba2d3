"""Whoever is in a seat, as the referee knows them."""

from typing import Protocol

from arena_client.proxy.offences import Offence
from arena_core.lines import Question, Reply


class Player(Protocol):
    @property
    def offence(self) -> Offence | None:
        """Why it is gone, once it is."""

    def tell(self, lines: list[str], prompt: str | None = None) -> None: ...

    async def ask(self, question: Question, *, is_step: bool) -> Reply:
        """It keeps its own clock, and answers by the question's timeout."""

    def end(self) -> None:
        """The game is over."""


class AbsentPlayer:
    """For one that could not start or never came, in a game that others can play without it."""

    def __init__(self, offence: Offence) -> None:
        self.offence = offence

    def tell(self, lines: list[str], prompt: str | None = None) -> None:
        pass

    async def ask(self, question: Question, *, is_step: bool) -> Reply:
        return Reply(seat=question.seat, status="gone", seconds=0)

    def end(self) -> None:
        pass
