import secrets
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, Self

import pydantic
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone

from arena_core.model import first_mistake
from arena_core.resources.meta import Settings
from arena_server.models.games import Game, Map
from arena_server.models.prepared import Prepared
from arena_server.models.users import User, Viewer

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that could be read as another.


_FINAL_AT_THE_CLOSE = (
    *("format", "seats", "deadline", "settings", "rating", "round_limit", "placement_matches"),
    *("final_rounds", "best_of", "seed_count"),
)


def _to_the_second(value: object) -> object:
    """A form shows no more of a time, so it sends back no more."""
    return value.replace(microsecond=0) if isinstance(value, datetime) else value


def new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(10))


def new_secret() -> int:
    return secrets.randbits(63)


def validate_settings(settings: object) -> None:
    try:
        pydantic.TypeAdapter(Settings).validate_python(settings)
    except pydantic.ValidationError as error:
        raise ValidationError(
            f'Give texts by name, like {{"clock": "10s"}} ({first_mistake(error)}).'
        ) from None


class Season(models.Model):
    name = models.CharField(max_length=50, unique=True)
    starts = models.DateField(default=timezone.localdate, help_text="Seasons are listed latest first.")

    class Meta:
        ordering = ["-starts", "-pk"]

    def __str__(self) -> str:
        return self.name


@Prepared
def _private_without(*, user: int) -> "models.QuerySet[Competition, int]":
    """A page asks this for each list that it has."""
    private = Competition.objects.filter(is_private=True)
    return private.exclude(memberships__user=user).exclude(hosts=user).values_list("pk", flat=True)


class CompetitionQuerySet(models.QuerySet["Competition"]):
    def hidden_from(self, viewer: Viewer) -> list[int]:
        """The ids of the private competitions that are hidden from the viewer. Staff see all."""
        if viewer.is_staff:
            return []
        return _private_without(user=viewer.pk or 0)

    def visible_to(self, viewer: Viewer) -> Self:
        return self.exclude(pk__in=Competition.objects.hidden_from(viewer))


class Competition(models.Model):
    """Once it has closed, what decided its places is fixed. `ladder.calendar` acts on its dates."""

    class Format(models.TextChoices):
        LADDER = "ladder", "Ladder, ranked by rating"
        ROUND_ROBIN = "round_robin", "Round robin, ranked by points"
        SINGLE_ELIMINATION = "single_elimination"
        DOUBLE_ELIMINATION = "double_elimination"
        LEADERBOARD = "leaderboard", "Leaderboard, ranked by score on shared seeds"

    BRACKETS = (Format.SINGLE_ELIMINATION, Format.DOUBLE_ELIMINATION)

    class Status(models.TextChoices):
        CREATED = "created"
        OPEN = "open"
        PAUSED = "paused"
        FROZEN = "frozen"
        CLOSING = "closing"
        CLOSED = "closed"

    class Rating(models.TextChoices):
        AI_ARENA = "aiarena", "AI Arena's: K = 8"
        EXPERIENCE = "experience", "By experience: K = 32, then 24, then 16"

    name = models.CharField(max_length=50, unique=True)
    game = models.ForeignKey(Game, models.PROTECT, related_name="competitions")
    season = models.ForeignKey(Season, models.SET_NULL, null=True, blank=True, related_name="competitions")
    format = models.CharField(max_length=24, choices=Format, default=Format.LADDER)
    seats = models.PositiveSmallIntegerField(
        default=2, help_text="Bots in each match. A ladder or a single elimination may have more than two."
    )
    status = models.CharField(
        max_length=16,
        choices=Status,
        default=Status.OPEN,
        help_text="Created takes entries. Open plays. Paused finishes its rounds and makes no more. "
        "Frozen plays nothing. Closing finishes its rounds, then closes. Closed is final.",
    )
    rules = models.TextField(blank=True, default="", help_text="For its page, in Markdown.")
    created = models.DateTimeField(auto_now_add=True)

    opens = models.DateTimeField(null=True, blank=True, help_text="When it goes from created to open.")
    deadline = models.DateTimeField(
        null=True,
        blank=True,
        help_text="When entries close, their versions and Bot Data freeze, and a final or bracket begins.",
    )
    closes = models.DateTimeField(null=True, blank=True, help_text="When it goes to closing.")
    frozen = models.DateTimeField(null=True, editable=False, help_text="The deadline that has taken effect.")
    ended = models.DateTimeField(null=True, editable=False, help_text="When its places became final.")
    last_played = models.DateTimeField(null=True, editable=False, help_text="When its latest result came.")

    maps = models.ManyToManyField(
        Map, blank=True, related_name="competitions", help_text="Each match draws one, if there are any."
    )
    settings = models.JSONField(
        default=dict,
        blank=True,
        validators=[validate_settings],
        help_text="Changes to the game's settings, as a JSON object of texts.",
    )
    allowed_races = models.CharField(
        max_length=4,
        blank=True,
        default="",
        validators=[RegexValidator(r"\A[TZPR]*\Z", "Use the letters T, Z, P and R.")],
        help_text="Such as TZ. Blank allows all.",
    )
    requires_trusted_client = models.BooleanField(
        default=True, help_text="Otherwise any client may play the matches of two public bots."
    )
    match_timeout = models.DurationField(
        null=True,
        blank=True,
        validators=[MinValueValidator(timedelta(seconds=1))],
        help_text="For clients that do not renew their claims, like 01:30:00. Blank takes the arena's.",
    )
    crash_limit = models.PositiveSmallIntegerField(
        default=0, help_text="So many crashes or timeouts in a row raise an alert for staff. 0 never does."
    )

    rating = models.CharField(max_length=16, choices=Rating, default=Rating.AI_ARENA)
    round_limit = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="It closes after this many rounds, or waits for its final. Blank plays on.",
    )
    unfinished_round_limit = models.PositiveSmallIntegerField(
        default=2, validators=[MinValueValidator(1)], help_text="How many rounds may be played at once."
    )
    target_divisions = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1)],
        help_text="The most divisions that a ladder splits into.",
    )
    division_size = models.PositiveSmallIntegerField(
        default=2, validators=[MinValueValidator(2)], help_text="It splits when each would have so many bots."
    )
    rounds_per_cycle = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1)], help_text="Divisions are redrawn after so many rounds."
    )
    placement_matches = models.PositiveSmallIntegerField(
        default=0, help_text="A bot stays at the bottom until it has played so many."
    )
    divisions = models.PositiveSmallIntegerField(default=1, editable=False, help_text="How many it has now.")
    final_rounds = models.PositiveSmallIntegerField(
        default=0,
        help_text="Rounds after the deadline, which alone decide the places. "
        "With 3 seats or more, how often each bot of a heat has each seat.",
    )
    best_of = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(999)],
        help_text="The length of a bracket's series. In a heat, how often each bot has each seat.",
    )

    seed_count = models.PositiveSmallIntegerField(
        default=10,
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
        help_text="How many seeds each version plays on a leaderboard.",
    )
    secret = models.BigIntegerField(
        default=new_secret, editable=False, help_text="Those seeds follow from it."
    )
    allows_own_rivals = models.BooleanField(
        default=False,
        help_text="With 3 seats or more, whether bots of one author or team may meet. They could collude.",
    )
    allows_remote_seats = models.BooleanField(
        default=False,
        help_text="Whether bots may play from their authors' machines, unlimited and perhaps with help.",
    )

    is_private = models.BooleanField(default=False, help_text="Only its members and staff can see it.")
    join_code = models.CharField(
        max_length=32,
        blank=True,
        default="",
        validators=[RegexValidator(r"\A[A-Za-z0-9-]{6,}\Z", "Use 6 to 32 letters, digits and hyphens.")],
        help_text="Makes a member of whoever gives it. Left blank, a private competition gets a new one.",
    )
    team_size = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1)], help_text="The most members of a team. 1 has no teams."
    )
    entry_limit = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Active entries for each team or lone author. Blank has no limit."
    )

    hosts = models.ManyToManyField(
        User,
        blank=True,
        related_name="hosted",
        help_text="They run it from its host's page, can download its entries, and cannot enter it.",
    )

    objects = CompetitionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["join_code"],
                condition=~models.Q(join_code=""),
                name="one_competition_a_code",
                violation_error_message="Another competition has this join code.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **options: Any) -> None:
        if self.is_private and not self.join_code:
            self.join_code = new_code()
        super().save(*args, **options)

    def is_hosted_by(self, viewer: Viewer) -> bool:
        """Staff host them all."""
        return viewer.is_staff or (viewer.pk is not None and self.hosts.filter(pk=viewer.pk).exists())

    @property
    def is_bracket(self) -> bool:
        return self.format in self.BRACKETS

    @property
    def has_series(self) -> bool:
        return self.is_bracket and self.seats == 2

    @property
    def has_heats(self) -> bool:
        """A bracket or a final of more than two seats is played in them."""
        return self.seats > 2 and (self.is_bracket or self.final_rounds > 0)

    @property
    def is_in_heats(self) -> bool:
        return self.has_heats and (self.is_bracket or self.is_in_final)

    @property
    def rotations(self) -> int:
        """How often each bot of a heat has each seat."""
        return self.best_of if self.is_bracket else self.final_rounds

    @property
    def is_knockout(self) -> bool:
        """Its places go by how far each bot comes."""
        return self.is_bracket or self.is_in_heats

    @property
    def is_rated(self) -> bool:
        """Before any final. A bracket of heats is not, since one author's bots may have to meet there."""
        return self.seats == 2 or self.format == self.Format.LADDER

    @property
    def goes_by_rating(self) -> bool:
        return self.format == self.Format.LADDER and not self.is_in_final

    @property
    def is_leaderboard(self) -> bool:
        return self.format == self.Format.LEADERBOARD

    @property
    def rating_system(self) -> str:
        return "OpenSkill" if self.seats > 2 else self.get_rating_display()

    @property
    def is_in_final(self) -> bool:
        """From the deadline on, also once it has closed."""
        return bool(self.final_rounds and self.frozen)

    @property
    def is_drawn(self) -> bool:
        """Whether its bracket or its final has begun, which settles who is in it."""
        return self.deciding_rounds.exists()

    @property
    def deciding_rounds(self) -> "models.QuerySet[Round]":
        """Those of its bracket or its final."""
        return self.rounds.all() if self.is_bracket else self.rounds.filter(is_final=True)

    @property
    def has_teams(self) -> bool:
        return self.team_size > 1

    def clean(self) -> None:
        self.join_code = self.join_code.upper()
        self.settings = self.settings or {}
        if mistakes := dict([*self._contradictions(), *self._misfits_of_seats(), *self._late_changes()]):
            raise ValidationError(mistakes)

    def _contradictions(self) -> Iterator[tuple[str, str]]:
        if self.final_rounds and self.is_bracket:
            yield "final_rounds", "A bracket has no final of round robins."
        elif self.final_rounds and not self.deadline:
            yield "final_rounds", "A final begins at the deadline. Set one."
        if self.format != self.Format.LADDER and (self.target_divisions or 1) > 1:
            yield "target_divisions", "Only a ladder has divisions."
        if self.allows_remote_seats and self.is_leaderboard:
            yield "allows_remote_seats", "A remote bot would show its author a leaderboard's seeds."
        elif (
            self.pk
            and not self.allows_remote_seats
            and self.entries.filter(bot__type="remote", is_active=True)
        ):
            yield "allows_remote_seats", "Remote bots are entered. Disqualify them first."
        if self.opens and self.closes and self.closes <= self.opens:
            yield "closes", "It must close after it opens."
        if self.deadline and self.closes and self.closes < self.deadline:
            yield "closes", "It cannot close before its deadline."
        if self.status == self.Status.OPEN and self.opens and self.opens > timezone.now():
            yield "status", "To open it at a later date, make it created."

    def _misfits_of_seats(self) -> Iterator[tuple[str, str]]:
        game = getattr(self, "game", None)
        if game is None or not isinstance(self.seats, int):
            return
        if self.seats not in game.seats.allowed:
            yield "seats", f"{game} takes {game.seats}."
        elif self.is_leaderboard != (self.seats == 1):
            advice = " To decide it on fresh seeds, give the leaderboard a final." if self.is_bracket else ""
            yield "seats", f"A leaderboard has one seat, and no other format has.{advice}"
        elif self.seats > 2 and self.format not in (self.Format.LADDER, self.Format.SINGLE_ELIMINATION):
            yield "seats", "With more than two, choose a ladder or a single elimination."
        elif self.seats > 2 and (self.target_divisions or 1) > 1:
            yield "target_divisions", "With more than two seats, bots meet their equals without divisions."
        if self.is_leaderboard and not self.requires_trusted_client:
            yield "requires_trusted_client", "Any other client could pass a leaderboard's seeds on."

    def _late_changes(self) -> Iterator[tuple[str, str]]:
        stored = Competition.objects.filter(pk=self.pk).first()
        if not stored:
            if self.is_bracket and self.status == self.Status.OPEN and not self.deadline:
                yield "status", "An open bracket is drawn at once. Make it created, or set a deadline."
            return
        yield from self._changes_after_the_close(stored)
        if stored.game_id != self.game_id and stored.entries.exists():
            yield "game", "It has entries of the present game."
        if stored.format != self.format and stored.rounds.exists():
            yield "format", "It has begun to play in the present format."
        fixed = ["seats", "seed_count", "settings"] if stored.is_leaderboard else ["seats"]
        if stored.has_heats and stored.is_drawn:
            fixed.append("best_of" if stored.is_bracket else "final_rounds")
        for field in fixed:
            if getattr(stored, field) != getattr(self, field) and stored.rounds.exists():
                yield field, "It has begun to play, and its results could not be compared. Start another."
        if _to_the_second(stored.deadline) != _to_the_second(self.deadline) and stored.is_drawn:
            yield "deadline", "Its final or bracket has begun."

    def _changes_after_the_close(self, stored: "Competition") -> Iterator[tuple[str, str]]:
        if stored.status == self.Status.CLOSED != self.status:
            yield "status", "It has closed, and its places are final. Start another."
        for field in _FINAL_AT_THE_CLOSE if stored.ended else ():
            if _to_the_second(getattr(stored, field)) != _to_the_second(getattr(self, field)):
                yield field, "It has closed, and its results are final."


class Round(models.Model):
    """`ladder.rounds` says who meets in one. A bracket of series is one, which grows as it is played."""

    competition = models.ForeignKey(Competition, models.PROTECT, related_name="rounds")
    number = models.PositiveIntegerField()
    is_final = models.BooleanField(default=False, help_text="It is one of the rounds after the deadline.")
    started = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True, blank=True)
    roster = models.JSONField(
        default=list,
        editable=False,
        help_text="The ids of the entries of each division, match or heat.",
    )
    size = models.PositiveIntegerField(default=0, help_text="Its matches, with those that are played again.")
    unqueued = models.PositiveIntegerField(default=0, help_text="A long round is queued a part at a time.")
    played = models.PositiveIntegerField(default=0, help_text="Its matches that have a result.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["competition", "number"], name="one_round_a_number")]
        indexes = [models.Index(fields=["competition", "finished"], name="round_by_end")]

    def __str__(self) -> str:
        return f"{self.competition}, round {self.number}"

    @property
    def goes_by_points(self) -> bool:
        """Then each of its matches counts towards a place, and nothing makes up for a missing one."""
        competition = self.competition
        is_round_robin = competition.format == Competition.Format.ROUND_ROBIN and not competition.final_rounds
        return self.is_final or competition.is_bracket or is_round_robin

    @property
    def has_heats(self) -> bool:
        return self.competition.has_heats and (self.is_final or self.competition.is_bracket)
