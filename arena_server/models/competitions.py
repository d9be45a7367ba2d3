from django.db import models

from arena_server.models.bots import Bot, Game, Map


class Competition(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"

    name = models.CharField(max_length=50, unique=True)
    game = models.ForeignKey(Game, models.PROTECT, related_name="competitions")
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    maps = models.ManyToManyField(Map, related_name="competitions")
    round_limit = models.PositiveIntegerField(null=True, help_text="It closes after this many rounds.")
    unfinished_round_limit = models.PositiveSmallIntegerField(default=2)
    requires_trusted_client = models.BooleanField(default=True)
    created = models.DateTimeField(auto_now_add=True)


class Entry(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="entries")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="entries")
    is_active = models.BooleanField(default=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "bot"], name="one_entry_a_bot")]


class Round(models.Model):
    competition = models.ForeignKey(Competition, models.PROTECT, related_name="rounds")
    number = models.PositiveIntegerField()
    started = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "number"], name="one_round_a_number")]
