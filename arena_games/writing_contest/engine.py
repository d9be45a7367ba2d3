from functools import partial

from arena_games.dialogue import serve
from arena_games.json_games.referee import referee
from arena_games.writing_contest.rules import WritingContest

if __name__ == "__main__":
    serve(partial(referee, WritingContest))
