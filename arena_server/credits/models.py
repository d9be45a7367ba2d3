import re
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q

from arena_server.models import Bot, BotVersion, Competition, Game, Participation, User

MAX_CREDITS = 10**12
"""In one line, which keeps every sum far inside a 64-bit column."""
MAX_SEAT_TOKENS = 2**31 - 1


class Line(models.Model):
    """One line of the ledger, which `ledger.post` writes. The database refuses to change or delete it."""

    class Kind(models.TextChoices):
        GRANT = "grant", "From staff"
        MODEL_USE = "model_use", "Model use"
        MODEL_REFUND = "model_refund", "Refund of model use"
        FEE = "fee", "Entry fee"
        FEE_REFUND = "fee_refund", "Refund of entry fee"
        PRIZE = "prize", "Prize"
        PURCHASE = "purchase", "Purchase"
        PURCHASE_REFUND = "purchase_refund", "Refunded purchase"

    user = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    amount = models.BigIntegerField(help_text="Below 0, it takes credits away.")
    balance = models.PositiveBigIntegerField(help_text="The user's credits after this line.")
    note = models.CharField(max_length=200, blank=True, help_text="The user reads it in their statement.")
    created = models.DateTimeField(auto_now_add=True)

    seat = models.ForeignKey(
        Participation, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    competition = models.ForeignKey(
        Competition, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    bot = models.ForeignKey(Bot, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    granted_by = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )

    class Meta:
        verbose_name = "ledger line"
        constraints = [
            models.UniqueConstraint(fields=["seat", "kind"], name="one_line_a_seat"),
            models.UniqueConstraint(fields=["competition", "kind", "bot"], name="one_line_an_entrant"),
            models.CheckConstraint(
                condition=~Q(amount=0), name="line_moves_credits", violation_error_message="It cannot be 0."
            ),
        ]
        indexes = [models.Index(fields=["user", "id"], name="line_by_user")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.amount:+,}"


class Hold(models.Model):
    """Credits set aside for a seat from the claim to the result. They are its budget of tokens."""

    seat = models.OneToOneField(Participation, models.CASCADE, related_name="hold")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    amount = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.amount:,} credits for {self.seat}"


class Debt(models.Model):
    """Credits of refunded purchases that had been spent or were held. The next that are free pay it."""

    user = models.OneToOneField(User, models.PROTECT, related_name="+")
    amount = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.user} owes {self.amount:,} credits"


class UnusedBudget(models.Model):
    """How often a version has had a budget of tokens for a whole game, and has called no model."""

    version = models.OneToOneField(BotVersion, models.CASCADE, related_name="+")
    times = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.version} left its budget unused {self.times} times"


class ModelBudget(models.Model):
    """Only a client knows its game's limits for certain, so staff can say what they are."""

    game = models.OneToOneField(Game, models.CASCADE, related_name="model_budget")
    tokens = models.PositiveIntegerField(
        validators=[MaxValueValidator(MAX_SEAT_TOKENS)],
        help_text="The most that a seat gets in one match. With 0, its bots get no models.",
    )

    def __str__(self) -> str:
        return f"{self.tokens:,} tokens a seat in {self.game}"


def validate_shares(shares: str) -> None:
    if not re.fullmatch(r" *[0-9]{1,3} *(, *[0-9]{1,3} *)*", shares):
        raise ValidationError("Give whole percentages from the first place down, like 50,30,20.")
    if (total := sum(map(int, shares.split(",")))) != 100:
        raise ValidationError(f"They add up to {total}. Make that 100.")


class Stakes(models.Model):
    """What a competition costs and pays."""

    competition = models.OneToOneField(Competition, models.CASCADE, related_name="stakes")
    entry_fee = models.PositiveBigIntegerField(
        default=0,
        validators=[MaxValueValidator(MAX_CREDITS)],
        help_text="Paid once for each bot that an author enters from now on.",
    )
    prize_pool = models.PositiveBigIntegerField(
        default=0,
        validators=[MaxValueValidator(MAX_CREDITS)],
        help_text="Paid at the close. The first prizes set a blank entry limit to 1.",
    )
    prize_shares = models.CharField(
        max_length=200,
        default="100",
        validators=[validate_shares],
        help_text="Percentages of the pool, from the first place down, like 50,30,20.",
    )
    settled = models.DateTimeField(null=True, editable=False)
    is_held = models.BooleanField(
        default=False, editable=False, help_text="Its prizes wait for staff's word."
    )

    class Meta:
        verbose_name = verbose_name_plural = "fee and prizes"

    def __str__(self) -> str:
        return f"Fee and prizes of {self.competition}"

    def save(self, *args: Any, **options: Any) -> None:
        """With several entries, one author could take most of the prizes. Staff can lift the limit again."""
        had_prizes = Stakes.objects.filter(pk=self.pk, prize_pool__gt=0).exists()
        super().save(*args, **options)
        if self.prize_pool and not had_prizes:
            Competition.objects.filter(pk=self.competition_id, entry_limit=None).update(entry_limit=1)

    @property
    def shares(self) -> list[int]:
        return [int(share) for share in self.prize_shares.split(",")]

    def clean(self) -> None:
        if (competition := getattr(self, "competition", None)) and competition.ended:
            raise ValidationError("It has closed, so its fee and prizes are final. Grant credits instead.")
