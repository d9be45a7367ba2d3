"""`arenactl check --engine`: one real match, whose bots are then played back, with and without mischief."""

import asyncio
import os
from collections.abc import Iterator, Mapping
from itertools import cycle, islice, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from arena_client.bot_zip.problems import Code, Problem, Severity
from arena_core.bots import BotType
from arena_core.errors import InputError
from arena_core.lines import VERSION, Ask, End, Occupant, Refuse, Start
from arena_core.resources.match import MAX_SEED, MatchSpec
from arena_core.seats import SeatNumber, seat_numbers
from arena_core.verdict import Fault, Reason, Verdict
from arena_games.catalog import GameFolder
from arenactl.authors.engines.sparring import Bout, Seat, babbling, gone, scripted, silent, spar
from arenactl.authors.entrants import Entrant
from arenactl.authors.one_match import play_one
from arenactl.authors.where import Where

Scripts = Mapping[SeatNumber, list[str]]

_MARK = "bot-wrote-this"
_MISCHIEF: dict[str, Seat] = {
    "stops answering": silent,
    "exits": gone,
    "answers with nonsense": babbling(f' {_MARK} "\\ -1e999 \N{PILE OF POO}\N{LINE SEPARATOR}\x00'),
    "answers with a huge number": babbling(f" {'9' * 5000}"),
}
_FIXES = {
    Code.ENGINE_CRASHED: "End the game with `end`, whatever a bot does. A crash earns another attempt.",
    Code.ENGINE_HUNG: "Flush each line, and wait for input only after an `ask`.",
    Code.BAD_MESSAGE: "Write one message of docs/reference/games.md a line, and all else to standard error.",
    Code.NO_ENDING: "Give the game a limit of steps, and end it when a bot is `gone`.",
    Code.REFUSES_DEFAULTS: "Correct the settings in game.yaml, or the engine's check of them.",
    Code.IGNORES_VERSION: "Send `refuse` for a version that the engine does not know.",
    Code.NOT_DETERMINISTIC: "Draw all chance from the seed. Leave out dates and the order of sets.",
    Code.QUOTES_BOT: "Say what was wrong in the engine's own words. To quote a bot to itself, use `tell`.",
}
_VERDICTS = {
    Reason.GAME_HUNG: Code.ENGINE_HUNG,
    Reason.TIME_LIMIT: Code.NO_ENDING,
    Reason.BAD_SETTINGS: Code.REFUSES_DEFAULTS,
}


async def check_engine(game: GameFolder, where: Where) -> list[Problem]:
    if game.spec.link != "lines":
        raise InputError("WrongLink", f"{game.name} does not speak `lines`. Try it with `arenactl play`.")
    seats = game.spec.seats
    problems = [
        problem
        for count in dict.fromkeys((seats.usual, seats.max, seats.min))
        for problem in await _check_with(count, game, where)
    ]
    firsts: dict[Code, Problem] = {}
    for problem in problems:
        firsts.setdefault(problem.code, problem)
    return list(firsts.values())


async def _check_with(seat_count: int, game: GameFolder, where: Where) -> list[Problem]:
    with TemporaryDirectory(prefix="arena-check-", ignore_cleanup_errors=True) as scratch:
        verdict, out = await _real_match(seat_count, game, where, Path(scratch)), Path(scratch, "match")
        if verdict.reason is Reason.BAD_SETTINGS and seat_count != game.spec.seats.usual:
            message = f"No game of {seat_count} was seen, since the engine says: {verdict.message}"
            fix = "That is right if the number of seats depends on a setting."
            return [Problem(Severity.WARNING, Code.NOT_VERIFIED, message, fix)]
        if verdict.fault is Fault.PLATFORM:
            raise InputError(verdict.reason, verdict.message)
        if verdict.fault is Fault.GAME or verdict.reason is Reason.TIME_LIMIT:
            return [_problem(_code_of(verdict), verdict.message, _text(out / "game.log")[-2000:])]
        scripts = {seat: _said(out / f"seat{seat}/logs/transcript.log") for seat in seat_numbers(seat_count)}
    start = Start(
        seed=MAX_SEED,
        settings=game.spec.settings_with(_settings_of(game)),
        seats=[Occupant(name=seat.name) for seat in verdict.seats],
    )
    return [*await _spar(game, start, scripts), *_doubts(game, verdict)]


async def _real_match(seat_count: int, game: GameFolder, where: Where, scratch: Path) -> Verdict:
    bots = list(game.example_bots.values()) or [game.starters.get(BotType.PYTHON) or _idle_bot(scratch)]
    packed = [Entrant(str(bots[end])).pack(game, scratch / f"seat{end}") for end in (0, -1)]
    seats, settings = list(islice(cycle(bot.seat for bot in packed), seat_count)), _settings_of(game)
    spec = MatchSpec(game=game.name, seats=seats, seed=MAX_SEED, settings=settings)
    verdict, _ = await play_one(game, where, spec, packed[0].files | packed[1].files, scratch / "match")
    return verdict


def _settings_of(game: GameFolder) -> dict[str, int | str]:
    """The made-up seats come with no gateway, and a model would not answer alike twice."""
    return game.kit.trial if game.spec.limits.engine_models else game.kit.comparison


def _idle_bot(scratch: Path) -> Path:
    (folder := scratch / "Idle").mkdir()
    (folder / "run.py").write_text("pass\n")
    return folder


def _code_of(verdict: Verdict) -> Code:
    is_bad_message = "broke the protocol" in verdict.message
    return _VERDICTS.get(verdict.reason, Code.BAD_MESSAGE if is_bad_message else Code.ENGINE_CRASHED)


def _text(log: Path) -> str:
    return log.read_text("utf-8", "replace").strip() if log.is_file() else ""


def _said(transcript: Path) -> list[str]:
    return [line[2:] for line in _text(transcript).split("\n") if line.startswith("< ")]


def _doubts(game: GameFolder, verdict: Verdict) -> Iterator[Problem]:
    if verdict.fault is not Fault.NONE:
        cause = verdict.message if game.example_bots else "The game has no example bots."
        fix = "Put bots that finish a game in its bots/ folder."
        yield Problem(Severity.WARNING, Code.NOT_VERIFIED, f"No whole game was seen. {cause}", fix)


async def _spar(game: GameFolder, start: Start, scripts: Scripts) -> list[Problem]:
    cores = asyncio.Semaphore(os.cpu_count() or 1)
    max_messages = 5000 + 20 * max(map(len, scripts.values()))

    async def bout(rogues: Mapping[SeatNumber, Seat], start: Start = start) -> Bout:
        seats = {seat: rogues.get(seat) or scripted(script) for seat, script in scripts.items()}
        async with cores:
            return await spar(game, start, seats, max_messages)

    first = await bout({})
    if problems := list(_faults(first, "two bots played" if len(scripts) == 2 else f"{len(scripts)} played")):
        return problems
    cases = dict(_rogues(scripts))
    bouts = await asyncio.gather(*map(bout, cases.values()))
    problems = [problem for case, each in zip(cases, bouts, strict=True) for problem in _faults(each, case)]
    await asyncio.sleep(1)  # So that a time of day in the output shows.
    second, unknown = await asyncio.gather(bout({}), bout({}, start.but(version=VERSION + 1000)))
    if not isinstance(unknown.last, Refuse):
        problems.append(
            _problem(Code.IGNORES_VERSION, f"The engine did not refuse version {VERSION + 1000}.")
        )
    return problems + list(_differences(first, second))


def _rogues(scripts: Scripts) -> Iterator[tuple[str, dict[SeatNumber, Seat]]]:
    for deed, rogue in _MISCHIEF.items():
        yield f"each seat {deed} at the start", dict.fromkeys(scripts, rogue)
        for seat in dict.fromkeys((min(scripts), max(scripts))):
            script = scripts[seat]
            yield f"seat {seat} {deed} in mid-game", {seat: scripted(script[: len(script) // 2], rogue)}


def _faults(bout: Bout, case: str) -> Iterator[Problem]:
    if bout.failure:
        code, message = bout.failure
        yield _problem(code, f"When {case}: {message}", bout.errors)
    public = [each.frame or "" for each in bout.messages if isinstance(each, Ask)]
    public += [bout.last.message, bout.last.replay] if isinstance(bout.last, End) else []
    if any(_MARK in text for text in public):
        yield _problem(Code.QUOTES_BOT, f"When {case}, its words reach a frame, the message or the replay.")


def _differences(first: Bout, second: Bout) -> Iterator[Problem]:
    for number, pair in enumerate(zip_longest(first.messages, second.messages), 1):
        if pair[0] != pair[1]:
            texts = [message.to_json() if message else "nothing" for message in pair]
            same = next(at for at, both in enumerate(zip_longest(*texts)) if both[0] != both[1])
            at = max(same - 30, 0)
            message = f"With the same seed and replies, the engine's message {number} differed."
            yield _problem(Code.NOT_DETERMINISTIC, message, "\n".join(text[at : at + 90] for text in texts))
            return


def _problem(code: Code, message: str, evidence: str = "") -> Problem:
    return Problem(Severity.ERROR, code, f"{message}\n{evidence}".strip(), _FIXES[code])
