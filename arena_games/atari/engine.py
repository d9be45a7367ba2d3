from functools import partial

from arena_games.atari.rules import Atari
from arena_games.dialogue import serve
from arena_games.json_games.referee import referee

if __name__ == "__main__":
    serve(partial(referee, Atari))
