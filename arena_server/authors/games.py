"""Which game an uploaded bot plays. aiarena.net has only one, so its calls never say."""

from arena_games.catalog import GameFolder, builtin_games
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Game

DEFAULT_GAME = "chess"


def open_games() -> list[str]:
    """The arena's own. Until it has one, the first bot may bring any built-in game."""
    return sorted(Game.objects.values_list("name", flat=True)) or sorted(builtin_games())


def default_game() -> str | None:
    first, *others = Game.objects.values_list("name", flat=True) or [DEFAULT_GAME]
    return None if others else first


def game_for_new_bot(name: str | None) -> Game:
    name, games = name or default_game(), open_games()
    if name is None or name not in games:
        raise RefusedError(f"Name the bot's game, as one of: {', '.join(games)}.")
    return Game.objects.filter(name=name).first() or register(builtin_games()[name])


def register(game: GameFolder) -> Game:
    own_seats = None if game is builtin_games().get(game.name) else game.spec.seats.to_wire()
    facts = {
        "replay_extension": game.spec.replay_extension,
        "own_seats": own_seats,
        "own_room_choices": list(game.kit.people.items()) if own_seats else None,  # In their order.
    }
    return Game.objects.update_or_create(name=game.name, defaults=facts)[0]
