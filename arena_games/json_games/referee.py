"""Plays any `Rules` between bots that speak JSON, as each game's rules.md describes.

A seat that crashes, is late or makes an illegal move is out. It is never asked again, the game's default
move is played for it, and it ranks last. The rest play on, as long as there are two of them.

A person is not greeted, may move in words, and is asked again after a mistake.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Generic, Literal

from pydantic import ValidationError

from arena_core.model import first_mistake
from arena_core.ranks import order_by_score, ranks_of
from arena_games.dialogue import (
    LINES_VERSION,
    MAX_PROMPT_CHARACTERS,
    TRIES_OF_A_PERSON,
    Advice,
    Conversation,
    Message,
)
from arena_games.json_games.rules import (
    Ending,
    IllegalMoveError,
    M,
    Record,
    Rules,
    SeatCountError,
    UnplayableError,
    compact,
)

Offence = Literal["Crash", "Timeout", "IllegalMove"]
_DEEDS: dict[Offence, str] = {
    "Crash": "exited",
    "Timeout": "ran out of time",
    "IllegalMove": "made an illegal move",
}


def referee(rules: type[Rules[Any, Any]], start: Message) -> Conversation[None]:
    if start["version"] != LINES_VERSION:
        advice = "Run the engine and the proxy from one release."
        yield _refusal(f"{rules.name} speaks version {LINES_VERSION} of `lines` only. {advice}")
        return
    try:
        settings = rules.settings_model.model_validate(start["settings"])
    except ValidationError as error:
        yield _refusal(f"{rules.name} cannot be played with these settings ({first_mistake(error)}).")
        return
    names = [seat["name"] for seat in start["seats"]]
    people = {number for number, seat in enumerate(start["seats"], 1) if seat.get("person")}
    try:
        yield from _Table(rules(start["seed"], settings, len(names)), names, people).play()
    except SeatCountError as error:
        yield _refusal(f"{rules.name} cannot be played with these settings ({error}).")
    except UnplayableError as error:
        yield _refusal(str(error))


def hello(game: Rules[Any, Any], seat: int) -> str:
    count = {} if game.has_two_seats else {"seats": len(game.seats)}
    settings = game.settings.to_wire()
    return compact({"type": "hello", "game": game.name, "seat": seat, **count, "settings": settings})


def turn(game: Rules[Any, Any], seat: int, thinking_seconds: float | None = None) -> str:
    clock = {} if thinking_seconds is None else {"thinkingSeconds": round(thinking_seconds, 3)}
    return compact({"type": "turn", **game.view(seat), **clock})


def read_move(game: Rules[Any, M], seat: int, line: str) -> M:
    try:
        move = game.move_model.model_validate_json(line, strict=True)
    except ValidationError as error:
        raise IllegalMoveError(first_mistake(error)) from error
    game.check(seat, move)
    return move


def read_typed(game: Rules[Any, M], seat: int, text: str) -> M:
    try:
        line = text if text.lstrip().startswith("{") else compact(game.typed(text.strip()))
    except (ValueError, RecursionError):
        raise IllegalMoveError("that is no move of this game") from None
    return read_move(game, seat, line)


class _Table(Generic[M]):
    def __init__(self, game: Rules[Any, M], names: list[str], people: set[int]) -> None:
        self.game, self.names, self.people = game, names, people
        self.advice: list[Advice] = []
        self.step = 0
        self.moves: list[dict[int, M]] = []
        self.frames: list[Message] = []
        self.thinking: set[int] = set()  # Late in real time, and so not sent the turns that they miss.
        self.thinking_seconds: dict[int, float | None] = {}
        self.offences: dict[int, Offence] = {}
        self.mistakes: dict[int, str] = {}

    def play(self) -> Conversation[None]:
        self._keep_frame()
        yield from self._greet()
        while self.game.movers and not self._is_cut_short:
            yield from self._take_step()
        ending = self._two_seat_ending() if self.game.has_two_seats else self._ranked_ending()
        for seat in self.game.seats:
            prompt = self._prompt(seat, ending.message) if seat in self.people else {}
            yield {"type": "tell", "seat": seat, "send": [self._farewell(seat, ending)], **prompt}
        outcome = dict(ending.standings or {"winner": ending.winner})
        if "teams" in outcome:
            del outcome["ranks"]  # `lines` has a team rank alike. The proxy finds these ranks by itself.
        yield {
            "type": "end",
            **outcome,
            "reason": ending.reason,
            "message": ending.message[:500],
            "steps": self.step,
            "replay": self.game.replay(Record(self.names, self.moves, self.frames, ending, self.advice)),
        }

    @property
    def _is_cut_short(self) -> bool:
        return bool(self.offences) and len(self.game.seats) - len(self.offences) < 2

    def _greet(self) -> Conversation[None]:
        lines = {seat: [hello(self.game, seat)] for seat in self.game.seats}
        for seat in self.people:
            yield {"type": "tell", "seat": seat, "send": lines.pop(seat), **self._prompt(seat, "")}
        for reply in (yield self._ask(lines, self.game.settings.start_seconds)) if lines else ():
            self.thinking_seconds[reply["seat"]] = reply.get("thinkingSeconds")
            if reply["status"] != "ok":
                self._blame(reply["seat"], "Crash" if reply["status"] == "gone" else "Timeout")

    def _take_step(self) -> Conversation[None]:
        self.step += 1
        lines = {
            seat: [] if seat in self.thinking else [turn(self.game, seat, self.thinking_seconds.get(seat))]
            for seat in self.game.movers
            if seat not in self.offences
        }
        ask = self._ask(lines, self.game.settings.move_seconds) | {"frame": compact(self.game.frame())}
        for seat in self.people - lines.keys():
            view = compact({"type": "view", **self.game.view(seat)})
            yield {"type": "tell", "seat": seat, "send": [view], **self._prompt(seat, "")}
        replies = (yield ask) if lines else []
        for at, reply in enumerate(replies):
            if reply["seat"] in self.people:
                replies[at] = yield from self._until_legal(reply)
        moves = {reply["seat"]: move for reply in replies if (move := self._hear(reply)) is not None}
        if not self._is_cut_short:
            out = [seat for seat in self.game.movers if seat in self.offences]
            moves |= {seat: self.game.default_move(seat) for seat in out}
            self.game.play(moves)
            if self.game.has_moves_in_replay:
                self.moves.append(moves)
            self._keep_frame()
            for seat, mistake in self.game.mistakes().items():
                if seat not in self.offences:
                    self._blame_move(seat, mistake)

    def _until_legal(self, reply: Message) -> Conversation[Message]:
        """Within the time of the one move. In real time the game goes on, as it does for one who is late."""
        seat, seconds = reply["seat"], self.game.settings.move_seconds
        for _ in range(TRIES_OF_A_PERSON):
            if reply["status"] != "ok":
                break
            try:
                read_typed(self.game, seat, reply["lines"][-1])
                break
            except IllegalMoveError as error:
                seconds, mistake = max(seconds - reply["seconds"], 0), str(error)[:1000]
            again = self._ask({seat: [compact({"type": "mistake", "mistake": mistake})]}, seconds, mistake)
            [reply] = yield again
        return reply

    def _prompt(self, seat: int, ending: str) -> Message:
        return {"prompt": f"{self.game.prompt(seat)}\n\n{ending}".strip()[-MAX_PROMPT_CHARACTERS:]}

    def _keep_frame(self) -> None:
        if self.game.has_frames_in_replay:
            self.frames.append(self.game.full_frame())

    def _hear(self, reply: Message) -> M | None:
        seat = reply["seat"]
        if reply.get("advised"):
            self.advice.append(Advice(self.step, seat))
        self.thinking.discard(seat)
        self.thinking_seconds[seat] = reply.get("thinkingSeconds")
        match reply["status"]:
            case "gone":
                self._blame(seat, "Crash")
            case "timeout" if self.game.is_real_time:
                self.thinking.add(seat)
            case "timeout":
                self._blame(seat, "Timeout")
            case _:
                try:
                    return (read_typed if seat in self.people else read_move)(
                        self.game, seat, reply["lines"][-1]
                    )
                except IllegalMoveError as error:
                    self._blame_move(seat, str(error))
        return None

    def _blame_move(self, seat: int, mistake: str) -> None:
        self.mistakes[seat] = mistake[:1000]
        self._blame(seat, "IllegalMove")

    def _blame(self, seat: int, offence: Offence) -> None:
        self.offences[seat] = offence
        if not self._is_cut_short:
            self.game.drop(seat)

    def _ask(self, lines: Mapping[int, list[str]], seconds: float, mistake: str = "") -> Message:
        hint = f"Try again: {mistake}. {self.game.how_to_move}" if mistake else self.game.how_to_move
        questions = [
            {
                "seat": seat,
                "send": send,
                "until": "" if seat in self.people else "{",
                "timeoutSeconds": seconds,
            }
            | (self._prompt(seat, hint) if send and seat in self.people else {})
            for seat, send in lines.items()
        ]
        return {"type": "ask", "step": self.step, "questions": questions}

    @property
    def _when(self) -> str:
        return f"at step {self.step}" if self.step else "before the game began"

    def _two_seat_ending(self) -> Ending:
        if not self.offences:
            return self.game.ending(self.names)
        deeds = [f"{self.names[seat - 1]} {_DEEDS[offence]}" for seat, offence in self.offences.items()]
        winner = next((seat for seat in self.game.seats if seat not in self.offences), None)
        return Ending(winner, next(iter(self.offences.values())), f"{' and '.join(deeds)} {self._when}.")

    def _ranked_ending(self) -> Ending:
        """The message names no seat at fault, since the proxy adds a sentence for each."""
        if self._is_cut_short:
            cause = "Too few bots were left" if len(self.game.seats) > 1 else "The game stopped"
            ending = Ending(None, [*self.offences.values()][-1], f"{cause} {self._when}.")
        else:
            ending = self.game.ending(self.names)
        seats, by_seat, teams = self.game.seats, self.game.scores(), self.game.teams()
        scores = [by_seat[seat] for seat in seats]
        ranks = ranks_of(order_by_score(scores, teams), self.offences)
        standings = {
            "ranks": ranks,
            "scores": scores,
            "faults": [self.offences.get(seat) for seat in seats],
            **({"teams": teams} if teams else {}),
        }
        winner = ranks.index(1) + 1 if ranks.count(1) == 1 and len(seats) > 1 else None
        praise = f" {self.names[winner - 1]} came first." if winner else ""
        return replace(ending, winner=winner, message=ending.message + praise, standings=standings)

    def _farewell(self, seat: int, ending: Ending) -> str:
        mistake = {"mistake": self.mistakes[seat]} if seat in self.mistakes else {}
        outcome = {"winner": ending.winner, **ending.standings}
        return compact({"type": "end", **outcome, **mistake, **self.game.view(seat)})


def _refusal(message: str) -> Message:
    return {"type": "refuse", "message": message[:500]}
