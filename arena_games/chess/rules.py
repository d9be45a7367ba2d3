"""When a game of chess is over, and how."""

from dataclasses import dataclass

import chess

WHITE_SEAT, BLACK_SEAT = SEATS = (1, 2)


@dataclass(frozen=True)
class Ending:
    reason: str
    losers: tuple[int, ...]
    event: str
    """Follows the names of the losers, or without any, "The game"."""
    steps: int

    @property
    def winner(self) -> int | None:
        return next(seat for seat in SEATS if seat not in self.losers) if len(self.losers) == 1 else None

    def sentence(self, names: list[str]) -> str:
        return f"{' and '.join(names[seat - 1] for seat in self.losers) or 'The game'} {self.event}."


def seat_to_move(board: chess.Board) -> int:
    return WHITE_SEAT if board.turn == chess.WHITE else BLACK_SEAT


def legal_move(board: chess.Board, text: str) -> chess.Move | None:
    try:
        # python-chess reads 0000 and a1a1 as a pass, which is falsy.
        return board.parse_uci(text.lower()) or None
    except ValueError:
        return None


def ending_by_rules(board: chess.Board, steps: int) -> Ending | None:
    last_move = (board.ply() + 1) // 2
    if board.is_checkmate():
        return Ending("Rules", (seat_to_move(board),), f"was checkmated on move {last_move}", steps)
    # Not `claim_draw`, which ends a game as soon as the next move could draw.
    draws = {
        "stalemate": board.is_stalemate,
        "insufficient material": board.is_insufficient_material,
        "the fifty-move rule": board.is_fifty_moves,
        "threefold repetition": board.is_repetition,
    }
    for rule, applies in draws.items():
        if applies():
            return Ending("Rules", (), f"was drawn by {rule} on move {last_move}", steps)
    return None
