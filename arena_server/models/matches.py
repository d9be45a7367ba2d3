"""There may be millions of these. Read them through an index, as `reports.matches` does."""

import secrets
from typing import Any, Self

from django.db import models
from django.db.models import Q

from arena_core.verdict import Verdict
from arena_server.models.bots import Bot, BotVersion
from arena_server.models.competitions import Competition, Round
from arena_server.models.entries import Entry
from arena_server.models.files import StoredFile
from arena_server.models.games import Game, Map
from arena_server.models.outcomes import Cause, Outcome
from arena_server.models.result_types import ResultType
from arena_server.models.series import Series
from arena_server.models.users import Token, User, Viewer

MAX_SLOT_CHARACTERS = 253
_FAILURES = (Cause.CRASH, Cause.TIMEOUT, Cause.INITIALIZATION_FAILURE)


def new_seed() -> int:
    return secrets.randbits(53)  # As many as JavaScript's numbers hold.


class MatchQuerySet(models.QuerySet["Match"]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self.filter(self.shown_to(viewer))

    def shown_to(self, viewer: Viewer) -> Q:
        """A private competition's matches are for its members, staff and the client that plays them."""
        if not (hidden := Competition.objects.hidden_from(viewer)):
            return Q()
        shown = ~Q(competition__in=hidden)
        return shown | Q(assigned_to=viewer.pk) | Q(requested_by=viewer.pk) if viewer.pk else shown


class Match(models.Model):
    class Kind(models.TextChoices):
        COMPETITION = "competition"
        REQUESTED = "requested"
        TRIAL = "trial"
        ROOM = "room"

    class Status(models.TextChoices):
        QUEUED = "Queued"
        STARTED = "Started"
        FINISHED = "Finished"

    kind = models.CharField(max_length=16, choices=Kind, default=Kind.COMPETITION)
    game = models.ForeignKey(Game, models.PROTECT, related_name="matches", db_index=False)
    seat_count = models.PositiveSmallIntegerField(default=2, help_text="How many participations it has.")
    map = models.ForeignKey(Map, models.PROTECT, null=True, blank=True, related_name="matches")
    seed = models.BigIntegerField(
        null=True, default=new_seed, editable=False, help_text="Only for its client and staff."
    )
    competition = models.ForeignKey(
        Competition,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="matches",
        help_text="Whose settings and privacy it has. It counts there only if it has a round.",
    )
    round = models.ForeignKey(Round, models.PROTECT, null=True, blank=True, related_name="matches")
    series = models.ForeignKey(Series, models.PROTECT, null=True, blank=True, related_name="matches")
    requested_by = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="requested_matches", db_index=False
    )
    own_settings = models.JSONField(null=True, editable=False, help_text="Its room's.")
    is_charged = models.BooleanField(default=False, help_text="It counts against its requester's quota.")
    requires_trusted_client = models.BooleanField(default=False)
    is_withheld = models.BooleanField(
        default=False,
        help_text="Others have yet to play its seed, so nobody sees its replay, logs or frames.",
    )
    data_users = models.PositiveSmallIntegerField(default=0, help_text="How many of its seats save Bot Data.")
    attempt = models.PositiveSmallIntegerField(default=1, help_text="Above 1, it repeats a lost match.")
    repeats = models.OneToOneField("self", models.SET_NULL, null=True, blank=True, related_name="repeated_as")

    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True, blank=True, db_index=True)
    freed = models.DateTimeField(
        null=True, editable=False, help_text="Set while it has started, and its client's lease has lapsed."
    )
    finished = models.DateTimeField(null=True, blank=True)
    assigned_to = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="assigned_matches", db_index=False
    )
    held_by = models.ForeignKey(
        Token,
        models.SET_NULL,
        null=True,
        editable=False,
        related_name="+",
        db_index=False,
        help_text="Set from the claim to the result.",
    )
    slot = models.CharField(
        max_length=MAX_SLOT_CHARACTERS, blank=True, default="", help_text="The client's name for its slot."
    )

    objects = MatchQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "matches"
        constraints = [models.UniqueConstraint(fields=["held_by", "slot"], name="one_match_a_slot")]
        indexes = [
            models.Index(fields=["status", "round", "-data_users", "id"], name="match_in_round"),
            models.Index(fields=["status", "kind", "id"], name="match_in_queue"),
            models.Index(fields=["kind", "started"], name="match_by_start"),
            models.Index(fields=["finished"], name="match_by_end"),
            models.Index(fields=["competition", "finished"], name="match_by_competition"),
            models.Index(fields=["competition", "id"], name="match_in_competition"),
            models.Index(fields=["assigned_to", "started"], name="match_by_client"),
            models.Index(fields=["requested_by", "created"], name="match_by_requester"),
        ]

    def __str__(self) -> str:
        return f"Match {self.pk}"

    @property
    def seats(self) -> list["Participation"]:
        """In order. For a list of matches, prefetch `listed_seats()`."""
        return getattr(self, "listed_seats", None) or list(self.participations.all())

    @property
    def bots(self) -> list[Bot]:
        return [seat.bot for seat in self.seats]

    @property
    def lineup(self) -> str:
        return " against ".join(bot.name for bot in self.bots)

    @property
    def settings(self) -> dict[str, str]:
        """Its competition's or its room's changes to the game's settings."""
        changes = self.competition.settings if self.competition else self.own_settings or {}
        return {name: str(value) for name, value in changes.items()}

    @property
    def shown_status(self) -> Status:
        """A freed match keeps all that its start gave it, but waits for a client as a queued one does."""
        return self.Status.QUEUED if self.freed else self.Status(self.status)

    @property
    def claim_id(self) -> str | None:
        return (self.lease.claim_id or None) if hasattr(self, "lease") else None

    def is_being_played_by(self, client: User) -> bool:
        """That client gets what plays in each seat. Anyone else gets a bot's present files, or none."""
        return self.status == self.Status.STARTED and self.assigned_to_id == client.pk

    def shows_seed_to(self, viewer: Viewer) -> bool:
        return viewer.is_staff or (viewer.pk is not None and viewer.pk == self.assigned_to_id)


OUTSIDE_ROUNDS = (Match.Kind.ROOM, Match.Kind.TRIAL, Match.Kind.REQUESTED)
"""In the order of their turns. People wait for a room's match, and rounds may be waiting for a trial."""


class ParticipationQuerySet(models.QuerySet["Participation"]):
    def visible_to(self, viewer: Viewer) -> Self:
        if not Competition.objects.hidden_from(viewer):
            return self.all()
        return self.filter(
            models.Exists(Match.objects.visible_to(viewer).filter(pk=models.OuterRef("match")))
        )


class Participation(models.Model):
    """One seat of one match."""

    match = models.ForeignKey(Match, models.CASCADE, related_name="participations")
    seat = models.PositiveSmallIntegerField()
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="participations")
    opponent = models.ForeignKey(
        Bot,
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="Only with two seats. It lets an index count a long record against each opponent.",
    )
    entry = models.ForeignKey(
        Entry, models.PROTECT, null=True, blank=True, related_name="participations", db_index=False
    )
    version = models.ForeignKey(
        BotVersion,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="participations",
        help_text="The Bot Zip that plays. It is fixed by the time that the match starts.",
    )
    uses_data = models.BooleanField()
    saves_data = models.BooleanField()
    is_frozen = models.BooleanField(default=False, help_text="It plays its entry's frozen version and data.")
    seated_by = models.ForeignKey(
        User,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        db_index=False,
        help_text="In a room.",
    )
    is_advised = models.BooleanField(null=True, editable=False, help_text="By the one who seated it.")

    outcome = models.CharField(max_length=8, choices=Outcome, blank=True)
    rank = models.PositiveSmallIntegerField(null=True, blank=True, help_text="1 is best, and equals tie.")
    score = models.FloatField(null=True, blank=True)
    team = models.PositiveSmallIntegerField(null=True, blank=True, help_text="Its side within the match.")
    cause = models.CharField(max_length=32, choices=Cause, blank=True)
    avg_step_seconds = models.FloatField(null=True, blank=True)
    tags = models.JSONField(default=list, blank=True)
    log = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    elo_before = models.IntegerField(null=True, blank=True)
    elo_after = models.IntegerField(null=True, blank=True)
    rated_number = models.PositiveIntegerField(
        null=True, blank=True, help_text="Which of its entry's rated matches this was, from 1."
    )

    objects = ParticipationQuerySet.as_manager()

    class Meta:
        ordering = ["match_id", "seat"]
        constraints = [models.UniqueConstraint(fields=["match", "seat"], name="one_bot_a_seat")]
        indexes = [
            models.Index(fields=["bot", "match"], name="seat_by_bot"),
            models.Index(fields=["entry", "rated_number"], name="seat_by_rating"),
            models.Index(fields=["entry", "opponent", "outcome"], name="seat_by_opponent"),
            models.Index(fields=["match"], condition=Q(outcome=Outcome.NONE), name="seat_that_did_not_count"),
        ]

    def __str__(self) -> str:
        return f"Seat {self.seat} of match {self.match_id}"

    @property
    def is_seen_live(self) -> bool:
        """Somebody sees its secrets as it is played, so its match's seed is never played again."""
        return self.bot.is_remote or bool(self.is_advised)

    @property
    def is_at_fault(self) -> bool:
        return self.outcome == Outcome.LOSS and self.cause in _FAILURES

    @property
    def was_lost_by_platform(self) -> bool:
        """Or by the game. The match then costs its bots nothing."""
        verdict = self.match.result.parsed_verdict
        return self.cause == Cause.ERROR or (verdict is not None and verdict.fault.is_ours)

    @property
    def shows_log(self) -> bool:
        """To those who may read its bot's logs."""
        return not self.match.is_withheld

    def shows_log_to(self, viewer: Viewer) -> bool:
        return self.shows_log and self.bot.shows_logs_to(viewer)

    @property
    def elo_change(self) -> int | None:
        return None if self.elo_before is None or self.elo_after is None else self.elo_after - self.elo_before


def listed_seats() -> "models.Prefetch[Any]":
    """What a list shows of each seat. Without `to_attr`, Django would build a query for every match."""
    shown = Participation.objects.only("match", "seat", "outcome", "cause", "rank", "score", "bot__name")
    return models.Prefetch("participations", shown.select_related("bot"), to_attr="listed_seats")


class Result(models.Model):
    match = models.OneToOneField(Match, models.CASCADE, related_name="result")
    type = models.CharField(max_length=32, choices=ResultType)
    winner = models.ForeignKey(Bot, models.PROTECT, null=True, blank=True, related_name="+")
    game_steps = models.IntegerField()
    verdict = models.JSONField(null=True, blank=True, help_text="The client's own account, if it gave one.")
    replay = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    client_log = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="+")
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Match {self.match_id}: {self.type}"

    @property
    def parsed_verdict(self) -> Verdict | None:
        return Verdict.model_validate(self.verdict) if self.verdict else None

    @property
    def shows_replay(self) -> bool:
        return self.replay_id is not None and not self.match.is_withheld

    @property
    def shows_client_log(self) -> bool:
        return self.client_log_id is not None and not self.match.is_withheld


class CrashAlert(models.Model):
    """Tells staff that a bot has reached a competition's `crash_limit`. The bot plays on."""

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="crash_alerts")
    match = models.ForeignKey(Match, models.CASCADE, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.bot} keeps crashing, last in match {self.match_id}"
