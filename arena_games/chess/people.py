"""Asks a person for a move, in place of UCI."""

import json

import chess

from arena_games.dialogue import TRIES_OF_A_PERSON, Conversation, Message


def ask_for_a_move(
    board: chess.Board, seat: int, step: int, seconds: float, frame: str
) -> Conversation[Message]:
    """Gives the reply that a bot would have made. All tries are on the one clock."""
    turn = {"type": "turn", "fen": board.fen(), "legal": [board.uci(move) for move in board.legal_moves]}
    legal = " ".join(sorted(map(board.san, board.legal_moves)))
    spent, shown, hint = 0.0, {"frame": frame}, "Your move."
    for _ in range(TRIES_OF_A_PERSON):
        question = {"seat": seat, "send": [json.dumps(turn)], "timeoutSeconds": max(seconds - spent, 0)}
        question["prompt"] = f"{picture(board, seat)}\n\n{hint} Give one of: {legal}"
        [reply] = yield {"type": "ask", "step": step, "questions": [question], **shown}
        spent += reply["seconds"]
        if reply["status"] != "ok":
            break
        if move := _meant_by(reply["lines"][-1].strip(), board):
            return reply | {"lines": [f"bestmove {board.uci(move)}"], "seconds": spent}
        shown, hint = {}, "That is no legal move."
    return reply | {"lines": ["bestmove"], "seconds": spent}


def picture(board: chess.Board, seat: int) -> str:
    """From that seat's side. White's pieces are capitals."""
    way = 1 if seat == 1 else -1
    rows = [f"{8 - at} {row[::way]}" for at, row in enumerate(str(board).splitlines())][::way]
    before = board.copy()
    last = f"\nLast move: {before.san(before.pop())}" if board.move_stack else ""
    side = chess.COLOR_NAMES[seat == 1].capitalize()
    return "\n".join([*rows, f"  {'a b c d e f g h'[::way]}", f"You are {side}.{last}"])


def _meant_by(text: str, board: chess.Board) -> chess.Move | None:
    """Such as Nf3 or g1f3. A phone may have got the case of the first letter wrong."""
    for spelling in (text, text[:1].swapcase() + text[1:]):
        try:
            return board.parse_san(spelling) or None
        except ValueError:
            continue
    return None
