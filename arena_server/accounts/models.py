from allauth.account.models import EmailAddress
from django.db import models
from django.utils import timezone

from arena_server.models import BotVersion, User


class Letter(models.Model):
    """A mail that waits to be sent. Its text is made only then, so that no link is in the database."""

    class Kind(models.TextChoices):
        CONFIRMATION = "confirmation"
        PASSWORD_RESET = "password_reset"
        FAILED_TRIAL = "failed_trial"

    kind = models.CharField(max_length=16, choices=Kind)
    # With a constraint, an address that is removed at the wrong moment would undo a trial's result.
    address = models.ForeignKey(EmailAddress, models.CASCADE, related_name="+", db_constraint=False)
    version = models.ForeignKey(BotVersion, models.CASCADE, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    due = models.DateTimeField(default=timezone.now)
    tries = models.PositiveSmallIntegerField(default=0)


class TrialMailOptOut(models.Model):
    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
