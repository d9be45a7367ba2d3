import hashlib
import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    class Type(models.TextChoices):
        WEBSITE_USER = "WEBSITE_USER"
        ARENA_CLIENT = "ARENA_CLIENT"

    type = models.CharField(max_length=16, choices=Type, default=Type.WEBSITE_USER)
    is_trusted = models.BooleanField(default=False, help_text="A trusted client may download private bots.")

    @property
    def is_client(self) -> bool:
        return self.type == self.Type.ARENA_CLIENT

    @property
    def is_trusted_client(self) -> bool:
        return self.is_client and self.is_trusted


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    @classmethod
    def issue(cls, user: User) -> str:
        """Make a token and give its key, of which only the digest is kept."""
        key = secrets.token_hex(20)
        cls.objects.create(user=user, digest=_digest(key))
        return key

    @classmethod
    def with_key(cls, key: str) -> "Token | None":
        return cls.objects.select_related("user").filter(digest=_digest(key)).first()


def _digest(key: str) -> str:
    # A key is 160 random bits, so a salt or a slow hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
