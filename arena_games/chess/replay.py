"""Writes a game as PGN, with no date and by default no timing, so that the same moves give the same bytes.

chess.pgn could do it, but it imports asyncio, which would slow the start of every match.
"""

import textwrap
from collections.abc import Sequence

import chess

from arena_games.chess.rules import BLACK_SEAT, WHITE_SEAT, Ending, set_up_fen
from arena_games.chess.searches import Search
from arena_games.chess.settings import Settings
from arena_games.dialogue import Advice

_RESULTS = {WHITE_SEAT: "1-0", BLACK_SEAT: "0-1", None: "1/2-1/2"}
_TERMINATIONS = {
    "Rules": "normal",
    "StepLimit": "adjudication",
    "Crash": "abandoned",
    "Timeout": "time forfeit",
    "IllegalMove": "rules infraction",
}


def pgn(
    board: chess.Board,
    played: Sequence[str],
    searches: Sequence[Search],
    names: list[str],
    settings: Settings,
    ending: Ending,
    advice: Sequence[Advice] = (),
) -> str:
    """`played` has the bots' moves in SAN, which is dear to work out again. The book has the rest."""
    result = _RESULTS[ending.winner] if ending.steps else "*"
    tags = {
        "Event": "?",
        "Site": "?",
        "Date": "????.??.??",
        "Round": "?",
        "White": names[0],
        "Black": names[1],
        "Result": result,
        "Opening": settings.opening.name if settings.opening else "?",
        "Termination": "adjudication" if ending.is_adjudicated else _TERMINATIONS[ending.reason],
        **_time_control_tags(settings),
        **_set_up_tags(board),
        **_advice_tags(advice),
    }
    moves = _with_comments(board, searches) if settings.comments_on_moves else _moves(board, played)
    # A comment has no escapes, so it names colours and not bots.
    text = f"{moves} {{{ending.sentence(['White', 'Black'])}}} {result}"
    return f"{_header(tags)}\n{textwrap.fill(text.lstrip(), width=79, break_on_hyphens=False)}\n"


def first_frame(board: chess.Board) -> str:
    return _header(_set_up_tags(board)) + _moves(board)


def _time_control_tags(settings: Settings) -> dict[str, str]:
    limits = (seat.limits for seat in settings.seats.values())
    controls = [str(each.time_control) for each in limits if each.is_on_clock]
    if len(set(controls)) > 1:
        return dict(zip(("WhiteTimeControl", "BlackTimeControl"), controls, strict=True))
    return {"TimeControl": controls[0] if controls else "-"}


def _set_up_tags(board: chess.Board) -> dict[str, str]:
    tags = {"SetUp": "1", "FEN": fen} if (fen := set_up_fen(board)) else {}
    return tags | {"Variant": "Chess960"} if board.chess960 else tags


def _advice_tags(advice: Sequence[Advice]) -> dict[str, str]:
    """The plies, after the book's, for which a bot had fresh advice."""
    tags = {"WhiteAdvised": WHITE_SEAT, "BlackAdvised": BLACK_SEAT}
    steps = {
        tag: " ".join(str(each.step) for each in advice if each.seat == seat) for tag, seat in tags.items()
    }
    return {tag: text for tag, text in steps.items() if text}


def _header(tags: dict[str, str]) -> str:
    return "".join(f'[{tag} "{_escaped(value)}"]\n' for tag, value in tags.items())


def _moves(board: chess.Board, played: Sequence[str] = ()) -> str:
    book = board.move_stack[: len(board.move_stack) - len(played)]
    words = [board.root().variation_san(book)] if book else []
    for ply, move in enumerate(played, board.ply() - len(played)):
        number, is_blacks = divmod(ply, 2)
        words.append(
            f"{number + 1}. {move}" if not is_blacks else move if words else f"{number + 1}... {move}"
        )
    return " ".join(words)


def _with_comments(board: chess.Board, searches: Sequence[Search]) -> str:
    comments = ["book"] * (len(board.move_stack) - len(searches)) + [_comment(each) for each in searches]
    replayed, words = board.root(), []
    for move, comment in zip(board.move_stack, comments, strict=True):
        words.append(f"{replayed.variation_san([move])} {{{comment}}}")
        replayed.push(move)
    return " ".join(words)


def _comment(search: Search) -> str:
    time = f"{search.seconds:.3f}s"
    if mate := search.mate_in_moves:
        plies = f"+M{2 * mate - 1}" if mate > 0 else f"-M{-2 * mate}"
        return f"{plies}/{search.depth} {time}"
    return time if search.centipawns is None else f"{search.centipawns / 100:+.2f}/{search.depth} {time}"


def _escaped(value: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in value)
    return printable.replace("\\", "\\\\").replace('"', '\\"')
