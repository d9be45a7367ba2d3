from functools import partial

from arena_games.dialogue import serve
from arena_games.json_games.referee import referee
from arena_games.mind_siege.rules import MindSiege

if __name__ == "__main__":
    serve(partial(referee, MindSiege))
