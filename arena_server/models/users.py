import hashlib
import secrets
from collections.abc import Iterable
from functools import cached_property

from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.db import models
from django.db.models import F, Q

from arena_server.models.prepared import Prepared


class User(AbstractUser):
    class Type(models.TextChoices):
        WEBSITE_USER = "WEBSITE_USER"
        ARENA_CLIENT = "ARENA_CLIENT"

    class Tier(models.TextChoices):
        FREE = "free"
        BRONZE = "bronze"
        SILVER = "silver"
        GOLD = "gold"
        PLATINUM = "platinum"
        DIAMOND = "diamond"

        @classmethod
        def highest(cls, tiers: Iterable[str]) -> str:
            return max(tiers, key=cls.values.index, default=cls.FREE.value)

    type = models.CharField(max_length=16, choices=Type, default=Type.WEBSITE_USER)
    is_trusted = models.BooleanField(default=False, help_text="A trusted client may download private bots.")
    may_host = models.BooleanField(default=False, help_text="They may create competitions, and run those.")
    tier = models.CharField(
        max_length=16, choices=Tier, default=Tier.FREE, help_text="A supporter's tier raises their quotas."
    )
    patreon_tier = models.CharField(
        max_length=16,
        choices=Tier,
        default=Tier.FREE,
        editable=False,
        help_text="The higher of the two counts.",
    )
    extra_requests = models.PositiveIntegerField(default=0, help_text="Requested matches beyond the tier's.")
    extra_entries = models.PositiveIntegerField(default=0, help_text="Active entries beyond the tier's.")

    @property
    def tier_in_effect(self) -> str:
        return self.Tier.highest((self.tier, self.patreon_tier))

    @property
    def is_client(self) -> bool:
        return self.type == self.Type.ARENA_CLIENT

    @property
    def may_sign_in(self) -> bool:
        return self.is_active and not self.is_client

    @property
    def may_create_competitions(self) -> bool:
        return self.may_host or self.is_staff

    @property
    def is_trusted_client(self) -> bool:
        return self.is_client and self.is_trusted

    @cached_property
    def team_bot_ids(self) -> frozenset[int]:
        """The bots that this user's teams have entered, less those whose authors have since moved on.

        Like Django's permissions, it is read only once.
        """
        shared = self.memberships.filter(
            Q(competition__ended=None) | Q(team__entries__bot__zip_updated__lte=F("competition__ended"))
        )
        return frozenset(filter(None, shared.values_list("team__entries__bot", flat=True)))


Viewer = User | AnonymousUser


def is_trusted_client(viewer: Viewer) -> bool:
    return isinstance(viewer, User) and viewer.is_trusted_client


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=50, blank=True, default="", help_text="What it is for.")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name or f"Token {self.pk}"

    @classmethod
    def issue(cls, user: User, name: str = "") -> str:
        """Make a token and give its key, of which only the digest is kept."""
        key = secrets.token_hex(20)
        cls.objects.create(user=user, name=name, digest=_digest(key))
        return key

    @classmethod
    def with_key(cls, key: str) -> "Token | None":
        return _tokens_with.first(digest=_digest(key))


@Prepared
def _tokens_with(*, digest: str) -> models.QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest)


def _digest(key: str) -> str:
    # A key is 160 random bits, so a salt or a slow hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
