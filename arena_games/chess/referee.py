"""One game as a conversation without I/O: it yields `lines` messages, and is sent each ask's replies.

Its messages are public, so none quotes a bot.
"""

import math

import chess

from arena_games.chess import people, uci
from arena_games.chess.limits import Clock
from arena_games.chess.replay import first_frame, pgn
from arena_games.chess.rules import SEATS, Ending, ending_by_rules, legal_move, seat_to_move
from arena_games.chess.searches import Search, read_search
from arena_games.chess.settings import RefusalError, SettingError, Settings
from arena_games.chess.starts import starting_board
from arena_games.dialogue import LINES_VERSION, Advice, Conversation, Message


def referee(start: Message) -> Conversation[None]:
    if start["version"] != LINES_VERSION:
        remedy = "Run the engine and the proxy from one release."
        yield {"type": "refuse", "message": f"Chess speaks version {LINES_VERSION} of `lines` only. {remedy}"}
        return
    try:
        seat_options = [seat.get("options", {}) for seat in start["seats"]]
        settings = Settings.parse(start["settings"], start["seed"], seat_options, start.get("map") or {})
        board = starting_board(settings)
        bots = [seat for seat in SEATS if not start["seats"][seat - 1].get("person")]
        new_seats = [seat for seat in bots if not start["seats"][seat - 1].get("kept")]
        replies = (yield from _set_up(settings, bots, new_seats)) if bots else []
    except RefusalError as error:
        yield {"type": "refuse", "message": str(error)}
        return

    played: list[str] = []
    searches: list[Search] = []
    advice: list[Advice] = []
    if isinstance(replies, Ending):
        board, ending, farewell = board.root(), replies, []
    else:
        thinking_seconds = dict.fromkeys(SEATS, math.inf) | {
            reply["seat"]: _thinking(reply) for reply in replies
        }
        ending = yield from _play(board, played, searches, advice, settings, thinking_seconds, bots)
        farewell = [uci.position(board)]  # So that a bot can learn from how it ended.
    keeps_alive = bool(start.get("keepAlive")) and not ending.is_a_fault
    kept = yield from _part(farewell, settings, bots, keeps_alive=keeps_alive)
    names = [seat["name"] for seat in start["seats"]]
    for seat in set(SEATS).difference(bots):
        yield {"type": "tell", "seat": seat, "send": [], "prompt": people.picture(board, seat)}
    yield {
        "type": "end",
        "winner": ending.winner,
        "reason": ending.reason,
        "message": ending.sentence(names),
        "steps": ending.steps,
        "replay": pgn(board, played, searches, names, settings, ending, advice),
        **({"keep": kept} if keeps_alive else {}),
    }


def _part(
    farewell: list[str], settings: Settings, bots: list[int], *, keeps_alive: bool
) -> Conversation[list[int]]:
    """Gives the seats that are ready for another game. The others are told to quit."""
    ready = []
    if keeps_alive:
        # Or a bot that this game has left dying or hung would lose the next for it.
        commands = {seat: [*farewell, "isready"] for seat in bots}
        replies = yield _ask(0, commands, "readyok", settings.start_seconds)
        ready, farewell = [reply["seat"] for reply in replies if reply["status"] == "ok"], []
    for seat in bots:
        if seat not in ready:
            yield {"type": "tell", "seat": seat, "send": [*farewell, "quit"]}
    return ready


def _set_up(
    settings: Settings, bots: list[int], new_seats: list[int]
) -> Conversation[Ending | list[Message]]:
    """The bots' last replies, unless one has failed. A bot that was kept alive has its options already."""
    seconds, replies = settings.start_seconds, []
    if new_seats:
        replies = yield _ask(0, {seat: ["uci"] for seat in new_seats}, "uciok", seconds)
    if failure := _failed_set_up(replies, "uci", seconds):
        return failure
    for reply in replies:
        _check_time_fits(reply, settings)
    # A loss and not a refusal, or any bot could call off its matches.
    unable = tuple(reply["seat"] for reply in replies if not uci.offers_chess960(reply["lines"]))
    if settings.is_chess960 and unable:
        return Ending("IllegalMove", unable, "did not offer the option UCI_Chess960", steps=0)
    options = {reply["seat"]: _options(reply, settings) for reply in replies}
    commands = {seat: [*options.get(seat, ()), "ucinewgame", "isready"] for seat in bots}
    replies = yield _ask(0, commands, "readyok", seconds)
    return _failed_set_up(replies, "isready", seconds) or replies


def _check_time_fits(greeting: Message, settings: Settings) -> None:
    """Or a bot that kept to its limit would lose on thinking time."""
    # With the time that it took, which makes this the same however the bot behaves.
    allowed = round(_thinking(greeting) + greeting["seconds"], 0)
    promised = settings.seats[greeting["seat"]].limits.promised_seconds(math.ceil(settings.max_plies / 2))
    if promised > allowed:
        raise RefusalError(
            f"Seat {greeting['seat']} could need {promised:.0f} s for {settings.max_plies} plies, and has "
            f"{allowed:.0f} s of thinking time. Lower its clock, searchSeconds or maxPlies, "
            "or raise the Game's limits.matchTimeout."
        )


def _options(greeting: Message, settings: Settings) -> list[str]:
    own = settings.seats[greeting["seat"]].uci
    try:
        return uci.set_options(greeting["lines"], settings.hash_mib, own, chess960=settings.is_chess960)
    except LookupError as error:
        # Ignoring it would have a misspelt option compared with itself.
        [name] = error.args
        advice = f"The bot in seat {greeting['seat']} offers no such UCI option. Check its name."
        raise SettingError(name[:100], own[name], advice) from None


def _failed_set_up(replies: list[Message], command: str, seconds: float) -> Ending | None:
    failures = {reply["seat"]: reply["status"] for reply in replies if reply["status"] != "ok"}
    if not failures:
        return None
    losers = tuple(sorted(failures))
    if "timeout" not in failures.values():
        return Ending("Crash", losers, f"exited before answering `{command}`", steps=0)
    return Ending("Timeout", losers, f"did not answer `{command}` within {seconds:g} s", steps=0)


def _thinking(reply: Message) -> float:
    return float(reply.get("thinkingSeconds") or math.inf)


def _play(
    board: chess.Board,
    played: list[str],
    searches: list[Search],
    advice: list[Advice],
    settings: Settings,
    thinking_seconds: dict[int, float],
    bots: list[int],
) -> Conversation[Ending]:
    """Adds each move to `board` and `played`, and its search to `searches` if anything reads those."""
    frame = first_frame(board)  # Each holds the moves since the last.
    position = uci.position(board)
    clocks = {seat: Clock(options.limits.time_control) for seat, options in settings.seats.items()}
    for step in range(1, settings.max_plies + 1):
        seat, when = seat_to_move(board), f"on move {board.fullmove_number}"
        is_on_clock = settings.seats[seat].limits.is_on_clock
        if seat not in bots:
            seconds = max(clocks[seat].seconds, 0) if is_on_clock else settings.move_seconds
            reply = yield from people.ask_for_a_move(board, seat, step, seconds, frame)
            clocks[seat].press(reply["seconds"])
        elif is_on_clock:
            commands = [position, uci.go_on_clock(seat, clocks, thinking_seconds)]
            # The margin is an overdraft that increments repay. Granted each move, it would dwarf the clock.
            seconds = max(clocks[seat].seconds + settings.margin_seconds, 0)
            [reply] = yield _ask(step, {seat: commands}, "bestmove", seconds) | {"frame": frame}
            clocks[seat].press(reply["seconds"])
        else:
            reply = yield from _search_to_limits(seat, position, step, settings, frame)
        thinking_seconds[seat] = _thinking(reply)
        advice += [Advice(step, seat)] if reply.get("advised") else []
        if reply["status"] == "gone":
            return Ending("Crash", (seat,), f"{'exited' if seat in bots else 'left'} {when}", step)
        if reply["status"] == "timeout":
            return Ending("Timeout", (seat,), f"ran out of time {when}", step)
        move = legal_move(board, uci.best_move(reply["lines"][-1]))
        if move is None:
            return Ending("IllegalMove", (seat,), f"made an illegal move {when}", step)
        frame, position = board.san_and_push(move), uci.position_after(position, move)
        played.append(frame)
        if settings.comments_on_moves or settings.adjudication.is_on:
            searches.append(read_search(reply["lines"], reply["seconds"]))
        if ending := ending_by_rules(board, step) or settings.adjudication.ending(board, searches):
            return ending
    return Ending(
        "StepLimit", (), f"was drawn at the limit of {settings.max_plies} plies", settings.max_plies
    )


def _search_to_limits(
    seat: int, position: str, step: int, settings: Settings, frame: str
) -> Conversation[Message]:
    limits = settings.seats[seat].limits
    commands = [position, uci.go_to_limits(limits)]
    seconds = limits.search_seconds or settings.move_seconds
    [reply] = yield _ask(step, {seat: commands}, "bestmove", seconds) | {"frame": frame}
    if reply["status"] == "timeout":
        # Some engines ignore a limit, and search until they are stopped.
        [late] = yield _ask(step, {seat: ["stop"]}, "bestmove", settings.margin_seconds)
        return reply | late | {"seconds": reply["seconds"] + late["seconds"]}
    return reply


def _ask(step: int, commands: dict[int, list[str]], until: str, seconds: float) -> Message:
    questions = [
        {"seat": seat, "send": send, "until": until, "timeoutSeconds": seconds}
        for seat, send in commands.items()
    ]
    return {"type": "ask", "step": step, "questions": questions}
