"""Ends a game early by the bots' scores.

A score is only a bot's word. So a loss needs the word of the loser, and a draw the word of both.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import chess

from arena_games.chess.rules import SEATS, Ending, last_move_number, seat_to_move
from arena_games.chess.searches import Search


@dataclass(frozen=True)
class Adjudication:
    resign_moves: int
    resign_centipawns: int
    winner_must_agree: bool
    draw_moves: int
    draw_centipawns: int
    draw_after_move: int

    @property
    def is_on(self) -> bool:
        return bool(self.resign_moves or self.draw_moves)

    def ending(self, board: chess.Board, searches: Sequence[Search]) -> Ending | None:
        """`searches` has one for each ply that the bots have played."""
        if not self.is_on:
            return None
        when, steps = f"on move {last_move_number(board)}", len(searches)
        if self._has_resigned(searches):
            mover = next(seat for seat in SEATS if seat != seat_to_move(board))
            return Ending("Surrender", (mover,), f"lost by adjudication {when}", steps, is_adjudicated=True)
        if self._is_drawn(board, searches):
            return Ending("Rules", (), f"was drawn by adjudication {when}", steps, is_adjudicated=True)
        return None

    def _has_resigned(self, searches: Sequence[Search]) -> bool:
        """Of the bot that has just moved."""
        if not self.resign_moves:
            return False
        latest_first = searches[-2 * self.resign_moves :][::-1]
        own, other = ([self._side_ahead(search) for search in latest_first[turn::2]] for turn in (0, 1))
        is_agreed = not self.winner_must_agree or other.count(1) == self.resign_moves
        return own.count(-1) == self.resign_moves and is_agreed

    def _side_ahead(self, search: Search) -> int:
        """1 if the bot says that it is winning, -1 if losing, and otherwise 0."""
        score = search.centipawns or 0
        decisive = search.mate_in_moves or (score if abs(score) >= self.resign_centipawns else 0)
        return (decisive > 0) - (decisive < 0)

    def _is_drawn(self, board: chess.Board, searches: Sequence[Search]) -> bool:
        plies = 2 * self.draw_moves
        # A capture or a pawn's move starts the count again, and is its first ply.
        countable = min(len(searches), board.halfmove_clock + 1)
        return (
            0 < plies <= countable
            and board.fullmove_number > self.draw_after_move
            and all(
                search.centipawns is not None and abs(search.centipawns) <= self.draw_centipawns
                for search in searches[-plies:]
            )
        )
