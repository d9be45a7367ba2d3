from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from arena_core.errors import InputError
from arena_games.catalog import builtin_games
from arena_server.credits.models import Stakes
from arena_server.ladder.calendar import catch_up
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.wakeups import announce_work
from arena_server.models import Competition, Entry, Membership, Round, Season, Team
from arena_server.staff.entry_actions import Disqualify, RemoveMember, ensure_may_enter, enter_bot
from arena_server.website.admin.base import Admin, RecordAdmin, list_link, signed_in


@admin.register(Season)
class SeasonAdmin(Admin):
    list_display = ["name", "starts"]


class CompetitionForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        game, changes = self.cleaned_data.get("game"), self.cleaned_data.get("settings")
        if game and isinstance(changes, dict) and (builtin := builtin_games().get(game.name)):
            try:
                builtin.spec.settings_with(changes)
            except InputError as mistake:
                self.add_error("settings", str(mistake))


class StakesInline(admin.StackedInline):  # type: ignore[type-arg]
    model = Stakes
    can_delete = False  # Fees that were paid may have to be refunded.

    def has_change_permission(self, request: HttpRequest, obj: Competition | None = None) -> bool:
        return not (obj and obj.ended)

    has_add_permission = has_change_permission


@admin.register(Competition)
class CompetitionAdmin(Admin):
    form = CompetitionForm
    inlines = [StakesInline]
    list_display = ["name", "game", "format", "status", "season", "deadline", "join_code"]
    list_select_related = ["game", "season"]
    list_filter = ["status", "format", "season"]
    search_fields = ["name"]
    filter_horizontal = ["maps"]
    autocomplete_fields = ["hosts"]
    readonly_fields = ["its_lists"]
    fieldsets = [
        (None, {"fields": ["name", "game", "season", "format", "seats", "status", "rules", "its_lists"]}),
        ("Dates, in UTC", {"fields": ["opens", "deadline", "closes"]}),
        (
            "Rounds",
            {
                "fields": [
                    "rating",
                    "round_limit",
                    "unfinished_round_limit",
                    "final_rounds",
                    "best_of",
                    "seed_count",
                ]
            },
        ),
        (
            "Who takes part",
            {
                "fields": [
                    "hosts",
                    "is_private",
                    "join_code",
                    "team_size",
                    "entry_limit",
                    "allowed_races",
                    "allows_own_rivals",
                    "allows_remote_seats",
                ]
            },
        ),
        (
            "Divisions",
            {"fields": ["target_divisions", "division_size", "rounds_per_cycle", "placement_matches"]},
        ),
        (
            "Matches",
            {"fields": ["maps", "settings", "match_timeout", "crash_limit", "requires_trusted_client"]},
        ),
    ]

    def view_on_site(self, competition: Competition) -> str:
        return reverse("standings", args=[competition.pk])

    @admin.display(description="Lists")
    def its_lists(self, competition: Competition) -> str:
        if not competition.pk:
            return "Save it first. Baseline bots can then be added as entries."
        lists = {"Entries": "entry", "Members": "membership", "Teams": "team", "Rounds": "round"}
        links = [list_link(*named, competition__id__exact=competition.pk) for named in lists.items()]
        links.append(
            format_html(
                '<a href="{}">Join link, progress and marks</a>', reverse("host", args=[competition.pk])
            )
        )
        return format_html_join(" · ", "{}", ([link] for link in links))

    def save_related(self, *args: Any, **options: Any) -> None:
        super().save_related(*args, **options)
        catch_up()
        announce_work()

    def is_deletable(self, row: Competition) -> bool:
        return not row.matches.exists()


class EntryForm(forms.ModelForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        bot, competition = self.cleaned_data.get("bot"), self.cleaned_data.get("competition")
        if self.instance.pk and "is_active" in self.changed_data and self.cleaned_data["is_active"]:
            bot, competition = self.instance.bot, self.instance.competition
        if bot and competition:
            try:
                ensure_may_enter(competition, bot)
            except RefusedError as refusal:
                raise forms.ValidationError(str(refusal)) from refusal


@admin.register(Entry)
class EntryAdmin(Admin):
    form = EntryForm
    list_display = ["bot", "competition", "team", "is_active", "is_baseline", "seed", "elo", "division"]
    list_select_related = ["bot", "competition", "team"]
    list_filter = ["competition", "is_baseline", "is_active"]
    search_fields = ["bot__name"]
    autocomplete_fields = ["bot", "team"]
    actions = ["disqualify"]

    def get_readonly_fields(self, request: HttpRequest, obj: Entry | None = None) -> list[str]:
        return ["competition", "bot", "frozen_version", "is_disqualified"] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return not (obj and obj.competition.ended)

    @admin.action(description="Disqualify each")
    def disqualify(self, request: HttpRequest, entries: QuerySet[Entry]) -> HttpResponse | None:
        actions = [Disqualify(entry.competition, entry.bot) for entry in entries.order_by("pk")]
        return self.perform(request, "Disqualify these bots", actions)

    def save_model(self, request: HttpRequest, obj: Entry, form: Any, change: bool) -> None:
        obj.save()
        if not change or (obj.is_active and "is_active" in form.changed_data):
            team = {"team": obj.team} if obj.team or obj.is_baseline else {}
            enter_bot(obj.competition, obj.bot, is_active=obj.is_active, **team)
        announce_work()

    def is_deletable(self, row: Entry) -> bool:
        return not row.competition.rounds.exists()  # A round's roster names it.


@admin.register(Team)
class TeamAdmin(Admin):
    list_display = ["name", "competition", "code"]
    list_filter = ["competition"]
    search_fields = ["name"]
    ordering = ["competition", "name"]


@admin.register(Membership)
class MembershipAdmin(Admin):
    list_display = ["user", "competition", "team", "created"]
    list_select_related = ["user", "competition", "team"]
    list_filter = ["competition"]
    search_fields = ["user__username", "team__name"]
    autocomplete_fields = ["user", "team"]

    def get_readonly_fields(self, request: HttpRequest, obj: Membership | None = None) -> list[str]:
        return ["competition", "user"] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """What the admin lists before it asks."""
        [membership] = objs
        return (
            [str(membership), RemoveMember(membership.competition, membership.user).consequences()],
            {},
            set(),
            [],
        )

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        RemoveMember(obj.competition, obj.user).perform(signed_in(request))


@admin.register(Round)
class RoundAdmin(RecordAdmin):
    list_display = ["__str__", "is_final", "played", "size", "started", "finished", "its_matches"]
    list_select_related = ["competition"]
    list_filter = ["competition"]

    @admin.display(description="Matches")
    def its_matches(self, round: Round) -> str:
        return list_link("Matches", "match", round__id__exact=round.pk)
