"""Mates if it can, and otherwise grabs the most material, with no thought for the reply."""

import random
import sys

import chess

PAWNS = {None: 0, chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


def appeal(board: chess.Board, move: chess.Move) -> tuple[bool, int]:
    loot = PAWNS[board.piece_type_at(move.to_square)] + PAWNS[move.promotion]
    board.push(move)
    mates = board.is_checkmate()
    board.pop()
    return mates, loot


def choose(board: chess.Board) -> chess.Move:
    moves = list(board.legal_moves)
    random.Random(board.fen()).shuffle(moves)
    return max(moves, key=lambda move: appeal(board, move))


def main() -> None:
    board = chess.Board()
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                print("id name Greedy\nuciok", flush=True)
            case ["isready"]:
                print("readyok", flush=True)
            case ["position", "startpos", *moves]:
                board.reset()
                for move in moves[1:]:
                    board.push(chess.Move.from_uci(move))
            case ["go", *_]:
                print("bestmove", choose(board), flush=True)
            case ["quit"]:
                break


if __name__ == "__main__":
    main()
