import secrets
from typing import Literal

from django.db import models
from django.utils import timezone

from arena_server.models import Bot, Game, Match, User
from arena_server.rules.skill import Skill

Status = Literal["waiting", "queued", "playing", "finished"]


def new_code() -> str:
    return secrets.token_hex(8)


class Room(models.Model):
    """Whoever has its link may take a seat. It has a match only once every seat is taken."""

    code = models.CharField(max_length=16, unique=True, default=new_code)
    game = models.ForeignKey(Game, models.CASCADE, related_name="+")
    host = models.ForeignKey(User, models.CASCADE, related_name="+")
    settings = models.JSONField(default=dict)
    is_rated = models.BooleanField(default=False)
    allows_advice = models.BooleanField(default=False)
    is_quick = models.BooleanField(default=False, help_text="The arena fills its seats.")
    is_charged = models.BooleanField(default=True, help_text="It counts against its players' quotas.")
    created = models.DateTimeField(default=timezone.now, db_index=True)
    seen = models.DateTimeField(default=timezone.now, help_text="When one who belongs to it last looked.")
    match = models.OneToOneField(Match, models.CASCADE, null=True, related_name="+")

    @property
    def status(self) -> Status:
        if self.match is None:
            return "waiting"
        if self.match.status == Match.Status.FINISHED:
            return "finished"
        return "queued" if self.match.shown_status == Match.Status.QUEUED else "playing"


class RoomSeat(models.Model):
    room = models.ForeignKey(Room, models.CASCADE, related_name="seats")
    number = models.PositiveSmallIntegerField()
    bot = models.ForeignKey(
        Bot, models.SET_NULL, null=True, related_name="+", help_text="None while it is free."
    )
    taken_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    seen = models.DateTimeField(default=timezone.now, help_text="When they last looked at the room.")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["room", "number"], name="one_room_seat_a_number")]


class Rating(models.Model):
    """Of a person in one game, or of a bot, in rated rooms. No competition reads it."""

    bot = models.OneToOneField(Bot, models.CASCADE, related_name="room_rating")
    mu = models.FloatField(default=Skill().mu)
    sigma = models.FloatField(default=Skill().sigma)
    points = models.IntegerField(default=Skill().rating)
    matches = models.PositiveIntegerField(default=0)

    @property
    def skill(self) -> Skill:
        return Skill(self.mu, self.sigma)
