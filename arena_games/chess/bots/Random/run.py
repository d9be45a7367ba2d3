"""Plays any legal move. The position seeds the choice, so a game can be played again."""

import random
import sys

import chess


def choose(board: chess.Board) -> chess.Move:
    return random.Random(board.fen()).choice(list(board.legal_moves))


def main() -> None:
    board = chess.Board()
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                print("id name Random\nuciok", flush=True)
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
