from django.db import models

from arena_core.resources.game import SeatCounts
from arena_games.catalog import builtin_games
from arena_server.models.files import StoredFile


class Game(models.Model):
    """The little that an arena must know of a game. Its rules are with the clients."""

    name = models.CharField(max_length=253, unique=True, help_text="As the clients know it, such as chess.")
    replay_extension = models.CharField(max_length=16, help_text="Without the dot, such as pgn.")
    own_seats = models.JSONField(
        null=True, editable=False, help_text="From its folder. A built-in game's follow each release instead."
    )
    own_room_choices = models.JSONField(null=True, editable=False, help_text="Likewise.")

    def __str__(self) -> str:
        return self.name

    @property
    def room_choices(self) -> dict[str, list[str]]:
        """The settings that a room may change. No other values are allowed, since they reach an engine."""
        builtin = builtin_games().get(self.name) if self.own_seats is None else None
        choices = builtin.kit.people if builtin else dict(self.own_room_choices or ())
        return {name: list(map(str, values)) for name, values in choices.items()}

    @property
    def seats(self) -> SeatCounts:
        if self.own_seats is None and (builtin := builtin_games().get(self.name)):
            return builtin.spec.seats
        return SeatCounts.model_validate(self.own_seats or {})


class Material(models.Model):
    """A file that staff added for a game's authors and spectators. It outranks a built-in game's own."""

    game = models.ForeignKey(Game, models.CASCADE, related_name="materials")
    name = models.CharField(max_length=50)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["game", "name"], name="one_material_of_a_name")]


class Race(models.TextChoices):
    TERRAN = "T"
    ZERG = "Z"
    PROTOSS = "P"
    RANDOM = "R"


class Map(models.Model):
    name = models.CharField(max_length=255, unique=True)
    file_name = models.CharField(max_length=255)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.name


class MapPool(models.Model):
    """Maps from which a requested match may draw one."""

    name = models.CharField(max_length=50, unique=True)
    maps = models.ManyToManyField(Map, related_name="pools")

    def __str__(self) -> str:
        return self.name
