import re
import uuid
from typing import Self

from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.db.models.lookups import IsNull
from django.utils import timezone

from arena_core.bots import REMOTE_TYPES, BotType
from arena_server.models.competitions import Competition
from arena_server.models.files import StoredFile
from arena_server.models.games import Game, Race
from arena_server.models.users import User, Viewer, is_trusted_client

BOT_NAME = re.compile(r"\A[A-Za-z0-9._-]{1,50}\Z")
_TYPES = [(kind.value, kind.value) for kind in BotType]


class BotQuerySet(models.QuerySet["Bot"]):
    def without_people(self) -> Self:
        return self.exclude(type=BotType.PERSON)

    def visible_to(self, viewer: Viewer) -> Self:
        """A bot is hidden from whoever can see none of its competitions. One that is in none is not.

        The rows that stand for people in their seats are no bots to anybody.
        """
        bots = self.without_people()
        hidden = [] if is_trusted_client(viewer) else Competition.objects.hidden_from(viewer)
        if not hidden:
            return bots
        in_hidden = Competition.objects.filter(pk__in=hidden, entries__isnull=False).values("entries__bot")
        # Asked of each such bot by itself, or PostgreSQL would first list every entry that there is.
        others = Competition.objects.exclude(pk__in=hidden).filter(entries__bot=models.OuterRef("pk"))
        in_others = IsNull(models.Subquery(others.order_by().values("pk")[:1]), False)
        return bots.filter(~Q(pk__in=in_hidden) | Q(in_others) | Q(owner=viewer.pk))


class Bot(models.Model):
    """Its files change only through `ladder.versions`, which keeps their history."""

    name = models.CharField(max_length=50, db_index=True, validators=[RegexValidator(BOT_NAME.pattern)])
    owner = models.ForeignKey(User, models.PROTECT, related_name="bots")
    game = models.ForeignKey(Game, models.PROTECT, related_name="bots")
    type = models.CharField(max_length=16, choices=_TYPES)
    race = models.CharField(max_length=1, choices=Race, default=Race.RANDOM)
    game_display_id = models.UUIDField(default=uuid.uuid4, unique=True)
    biography = models.TextField(blank=True, default="", help_text="Its wiki article, in Markdown.")
    created = models.DateTimeField(auto_now_add=True)
    last_started = models.DateTimeField(
        null=True, editable=False, help_text="When its latest competition match started."
    )
    crash_run = models.PositiveIntegerField(
        default=0, editable=False, help_text="Crashes and timeouts in a row, since the last alert or version."
    )
    uses_models = models.BooleanField(
        default=False,
        editable=False,
        help_text="Whether it has called a language model since its last trial.",
    )

    zip = models.ForeignKey(
        StoredFile, models.PROTECT, related_name="+", help_text="Its latest version, for requested matches."
    )
    zip_updated = models.DateTimeField(default=timezone.now)
    zip_is_public = models.BooleanField(default=False, help_text="Whether anyone may download its Bot Zip.")
    ranked_version = models.ForeignKey(
        "BotVersion",
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        help_text="Its latest accepted version, which competitions play. Without one it sits out.",
    )
    data = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    data_enabled = models.BooleanField(default=False, help_text="Whether it keeps Bot Data between matches.")
    data_is_public = models.BooleanField(default=False, help_text="Whether anyone may download its Bot Data.")
    notes_are_public = models.BooleanField(
        default=False, help_text="Whether anyone may read the notes on its moves, once a game is over."
    )

    objects = BotQuerySet.as_manager()

    class Meta:
        constraints = [
            # A person has a row in each game that they play.
            models.UniqueConstraint(
                fields=["name"],
                condition=~Q(type=BotType.PERSON.value),
                name="one_bot_a_name",
                violation_error_message="Bot with this Name already exists.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_remote(self) -> bool:
        """A person, or a program on its author's own machine."""
        return self.type in REMOTE_TYPES

    @property
    def latest_version(self) -> "BotVersion":
        return self.versions.latest("number")

    def is_run_by(self, viewer: Viewer) -> bool:
        """Its author may change it. So may a team for which it is entered, until that competition ends."""
        if viewer.pk == self.owner_id:
            return True
        of_team = self.entries.filter(team__memberships__user=viewer.pk, competition__ended=None)
        return self._is_shared_with(viewer) and of_team.exists()

    def shows_logs_to(self, viewer: Viewer) -> bool:
        """Whoever may read its logs may also download its earlier versions."""
        return viewer.is_staff or viewer.pk == self.owner_id or self._is_shared_with(viewer)

    def shows_zip_to(self, viewer: Viewer) -> bool:
        return self.zip_is_public or is_trusted_client(viewer) or self.shows_logs_to(viewer)

    def shows_data_to(self, viewer: Viewer) -> bool:
        return self.data_is_public or is_trusted_client(viewer) or self.shows_logs_to(viewer)

    def _is_shared_with(self, viewer: Viewer) -> bool:
        return isinstance(viewer, User) and not viewer.is_client and self.pk in viewer.team_bot_ids


class BotVersion(models.Model):
    """One Bot Zip that a bot has had. All are kept."""

    class State(models.TextChoices):
        UNTRIED = "untried", "Not tried yet"
        ON_TRIAL = "on_trial", "On trial"
        ACCEPTED = "accepted"
        FAILED = "failed", "Failed its trial"
        SKIPPED = "skipped", "Replaced before its trial"

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    type = models.CharField(max_length=16, choices=_TYPES)
    created = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=16, choices=State, default=State.UNTRIED)
    note = models.TextField(blank=True, default="", help_text="Tells the author how it came to its state.")
    trial = models.ForeignKey(
        "Match", models.SET_NULL, null=True, editable=False, related_name="+", help_text="Its latest trial."
    )

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["bot", "number"], name="one_version_a_number")]
        indexes = [models.Index(fields=["state"], name="version_by_state")]

    def __str__(self) -> str:
        return f"{self.bot} version {self.number}"


class DataVersion(models.Model):
    """Bot Data that a bot has had. The last few are kept, and the first in order is the present one."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="data_versions")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    match = models.ForeignKey(
        "Match", models.SET_NULL, null=True, editable=False, related_name="+", help_text="That wrote it."
    )

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.bot}'s Bot Data of {self.created:%Y-%m-%d %H:%M}"
