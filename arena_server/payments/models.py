from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from arena_server.credits.models import MAX_CREDITS
from arena_server.models import User


class CreditPack(models.Model):
    """Something to buy. Polar has its price."""

    product_id = models.UUIDField(unique=True, help_text="Of its product at Polar.")
    credits = models.PositiveBigIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(MAX_CREDITS)]
    )
    price = models.CharField(max_length=20, help_text="Only for its button, such as $5.")

    class Meta:
        ordering = ["credits", "pk"]

    def __str__(self) -> str:
        return f"{self.credits:,} credits for {self.price}"


class Purchase(models.Model):
    """An order at Polar that has been paid."""

    order_id = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    credits = models.PositiveBigIntegerField()
    refunded_credits = models.PositiveBigIntegerField(default=0)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.credits:,} credits for {self.user}"


class Patron(models.Model):
    """What Patreon last said of a member of the campaign, whether or not a user has linked that account."""

    patreon_user = models.CharField(max_length=64, primary_key=True)
    tier = models.CharField(max_length=16, choices=User.Tier)
    read = models.DateTimeField(help_text="When we asked. An answer to an earlier question is dropped.")

    def __str__(self) -> str:
        return f"Patron {self.patreon_user}"


class PatreonLogin(models.Model):
    """The creator's tokens. A refresh token works once, so the one in the options only gets the first."""

    first_token_digest = models.CharField(max_length=64, primary_key=True)
    access_token = models.TextField()
    refresh_token = models.TextField()

    def __str__(self) -> str:
        return "Patreon's tokens"
