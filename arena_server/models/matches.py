from django.db import models

from arena_server.models.bots import Bot, Game, Map
from arena_server.models.competitions import Round
from arena_server.models.files import StoredFile
from arena_server.models.result_types import Cause, Outcome, ResultType
from arena_server.models.users import Token, User


class Match(models.Model):
    class Status(models.TextChoices):
        QUEUED = "Queued"
        STARTED = "Started"
        FINISHED = "Finished"

    game = models.ForeignKey(Game, models.PROTECT, related_name="matches")
    map = models.ForeignKey(Map, models.PROTECT, null=True, related_name="matches")
    round = models.ForeignKey(Round, models.PROTECT, null=True, related_name="matches")
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="requested_matches")
    requires_trusted_client = models.BooleanField(default=False)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True, db_index=True)
    assigned_to = models.ForeignKey(User, models.PROTECT, null=True, related_name="assigned_matches")
    held_by = models.OneToOneField(
        Token, models.SET_NULL, null=True, related_name="+", help_text="Set from the claim to the result."
    )

    class Meta:
        indexes = [models.Index(fields=["status", "round"], name="match_queue")]


class Participation(models.Model):
    """One seat of one match."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="participations")
    seat = models.PositiveSmallIntegerField(choices=[(1, "1"), (2, "2")])
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="participations")
    uses_data = models.BooleanField()
    saves_data = models.BooleanField()

    outcome = models.CharField(max_length=8, choices=Outcome, blank=True)
    cause = models.CharField(max_length=32, choices=Cause, blank=True)
    avg_step_seconds = models.FloatField(null=True)
    tags = models.JSONField(default=list)
    log = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["match_id", "seat"]
        constraints = [models.UniqueConstraint(fields=["match", "seat"], name="one_bot_a_seat")]


class Result(models.Model):
    match = models.OneToOneField(Match, models.CASCADE, related_name="result")
    type = models.CharField(max_length=32, choices=ResultType)
    winner = models.ForeignKey(Bot, models.PROTECT, null=True, related_name="+")
    game_steps = models.IntegerField()
    replay = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    client_log = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
