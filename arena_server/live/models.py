from django.db import models

from arena_server.models import Match, Participation


class Ticket(models.Model):
    """Opens one seat of one match. A seat has one at a time."""

    seat = models.OneToOneField(Participation, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=8)
    holder = models.CharField(max_length=64, blank=True, help_text="The first to have shown it.")
    turn = models.PositiveIntegerField(default=0, help_text="Rises with each new ticket and connection.")


class Run(models.Model):
    """The one proxy that may show a match's secrets. Any other would deal the same cards again."""

    match = models.OneToOneField(Match, models.CASCADE, related_name="+")
    name = models.CharField(max_length=32)
