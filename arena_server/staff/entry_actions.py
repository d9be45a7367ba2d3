"""What a host or staff can do about who takes part."""

from dataclasses import dataclass

from django.db.models import QuerySet

from arena_server.authors.playing import ensure_fits
from arena_server.authors.refusals import ForbiddenError
from arena_server.authors.teams import team_of
from arena_server.ladder import results, trials
from arena_server.ladder.calendar import freeze_entries
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, BotVersion, Competition, Entry, Match, User
from arena_server.staff.actions import OnCompetition, unended

_TAKES_NO_PLACE = "takes no place and no prize, and those behind it move up"


class TooLateError(RefusedError):
    reason = "TooLate"


class NotAMemberError(RefusedError):
    reason = "NotAMember"


def ensure_may_enter(competition: Competition, bot: Bot) -> None:
    """Staff are bound by no quota, limit or deadline."""
    if competition.ended or competition.is_drawn:
        raise TooLateError(f"Who plays in {competition} is settled. Start another competition.")
    ensure_fits(bot, competition)


def enter_bot(competition: Competition, bot: Bot, **facts: object) -> None:
    """Call it `exclusively`."""
    ensure_may_enter(competition, bot)
    if competition.is_private:
        competition.memberships.get_or_create(user=bot.owner)
    was_in = competition.entries.filter(bot=bot).exclude(frozen_version=None).exists()
    facts = {"is_active": True, "is_disqualified": False, "team": team_of(bot.owner, competition), **facts}
    competition.entries.update_or_create(bot=bot, defaults=facts)
    if (version := bot.latest_version).state == BotVersion.State.UNTRIED:
        trials.accept(version, "Entered by staff.")
    if competition.frozen and not was_in:
        freeze_entries(competition, bot=bot)


def disqualify(entries: QuerySet[Entry]) -> None:
    """Call it `exclusively`. Their matches that have not started are ended as their turns come."""
    numbers = list(entries.filter(competition__ended=None).values_list("pk", flat=True))
    Entry.objects.filter(pk__in=numbers).update(is_active=False, is_disqualified=True)
    for match in Match.objects.filter(
        status=Match.Status.STARTED, participations__entry__in=numbers
    ).distinct():
        results.end_for_the_disqualified(match, match.seats)


@dataclass(frozen=True)
class Disqualify(OnCompetition):
    bot: Bot

    @property
    def title(self) -> str:
        return f"Disqualify {self.bot} from {self.of}"

    def consequences(self) -> list[str]:
        competition = unended(self.of)
        if not competition.entries.filter(bot=self.bot, is_disqualified=False).exists():
            raise RefusedError(f"{self.bot} is not in {competition}, or is disqualified already.")
        if competition.seats > 2:
            its_matches = "It plays out the matches that were drawn, since the other bots need them."
        else:
            its_matches = "Its unfinished matches are cancelled, or forfeited where points decide the places."
        return [
            f"{self.bot} {_TAKES_NO_PLACE}.",
            f"{its_matches} Results so far stand.",
            f"{self.bot.owner} can enter no bot here again.",
            "That cannot be undone."
            if competition.is_drawn
            else "You can undo that until a final or bracket begins.",
        ]

    def _do(self) -> None:
        disqualify(self.of.entries.filter(bot=self.bot))


@dataclass(frozen=True)
class Reinstate(OnCompetition):
    bot: Bot

    @property
    def title(self) -> str:
        return f"Put {self.bot} back in {self.of}"

    def consequences(self) -> list[str]:
        ensure_may_enter(competition := unended(self.of), self.bot)
        if not (entry := competition.entries.filter(bot=self.bot, is_active=False).first()):
            raise RefusedError(f"{self.bot} is in {competition} already, or has never been.")
        said = [f"{self.bot} plays from the next round, with the rating that it had."]
        if competition.frozen and not entry.frozen_version_id:
            said.append("Its latest version is frozen for it, even if that came after the deadline.")
        return said

    def _do(self) -> None:
        enter_bot(unended(self.of), self.bot)


@dataclass(frozen=True)
class AddBaseline(OnCompetition):
    bot: Bot

    @property
    def title(self) -> str:
        return f"Add {self.bot} to {self.of} as a baseline"

    def ensure_allowed(self, by: User | None) -> None:
        super().ensure_allowed(by)
        if by and not by.is_staff and self.bot.owner_id != by.pk:  # Its zip would be in the host's archive.
            raise ForbiddenError("A host can add only their own bots.")

    def consequences(self) -> list[str]:
        ensure_may_enter(unended(self.of), self.bot)
        return [f"{self.bot} plays like any entry, with no trial, and takes no place."]

    def _do(self) -> None:
        enter_bot(unended(self.of), self.bot, is_baseline=True, team=None)


@dataclass(frozen=True)
class RemoveMember(OnCompetition):
    member: User

    @property
    def title(self) -> str:
        return f"Remove {self.member} from {self.of}"

    def consequences(self) -> list[str]:
        if not self.of.memberships.filter(user=self.member).exists():
            raise NotAMemberError(f"{self.member} is not a member of {self.of}. Check the names.")
        entries = self._entries().filter(is_disqualified=False)
        return [
            *(f"{entry.bot} is disqualified: it {_TAKES_NO_PLACE}." for entry in entries),
            f"{self.member} leaves any team, and can join again only with the code.",
        ]

    def _do(self) -> None:
        self.of.memberships.filter(user=self.member).delete()
        self._entries().update(team=None)
        disqualify(self._entries())

    def _entries(self) -> QuerySet[Entry]:
        """None once the results are final."""
        return self.of.entries.filter(bot__owner=self.member, competition__ended=None)
