"""A host's own pages. What an action does, and what follows from it, is in `staff`."""

from collections.abc import Callable
from datetime import UTC
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from arena_server.authors.games import default_game, open_games
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.unplayed import unplayed_deciders
from arena_server.models import Bot, Competition, User
from arena_server.reports import exports
from arena_server.reports.rounds import progress_of
from arena_server.staff.actions import Action, MoveDeadline, PayPrizes, SetStatus
from arena_server.staff.competitions import change_competition, create_competition
from arena_server.staff.entry_actions import AddBaseline, Disqualify, Reinstate, RemoveMember
from arena_server.staff.match_actions import CancelMatch, PlayAgain
from arena_server.website.confirming import asking_first
from arena_server.website.fields import MarkdownField
from arena_server.website.pages.competitions import attachment, listed_competitions
from arena_server.website.paging import PAGE_ROWS, page_of, words
from arena_server.website.visitors import SignedIn, showing_refusals, visible_competition

Status = Competition.Status
_WHEN = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
_MOST_ROUNDS = 100


def _field_for(name: str, **changes: Any) -> forms.Field:
    """With the model's own help and default."""
    field: forms.Field = Competition._meta.get_field(name).formfield(**changes)  # type: ignore[union-attr,assignment]
    return field


class SettingsForm(forms.Form):
    name = _field_for("name")
    rules = MarkdownField(rows=6, required=False, help_text="For its page, in Markdown.")
    team_size = _field_for("team_size", min_value=1)
    entry_limit = _field_for("entry_limit", min_value=1, initial=1)
    is_private = _field_for("is_private", initial=True, label="Private")

    @property
    def options(self) -> dict[str, Any]:
        return self.cleaned_data | {"entry_limit": self.cleaned_data["entry_limit"] or 0}


class NewCompetitionForm(SettingsForm):
    game = forms.ChoiceField(choices=lambda: [(game, game) for game in open_games()], initial=default_game)
    format = _field_for("format")
    seats = forms.IntegerField(
        required=False, min_value=1, help_text="Bots in each match. Blank takes the usual."
    )
    deadline = _field_for("deadline", widget=_WHEN, label="Deadline, in UTC")
    final_rounds = _field_for("final_rounds", max_value=_MOST_ROUNDS)
    best_of = _field_for("best_of")
    allows_remote_seats = _field_for("allows_remote_seats", label="Remote seats")
    field_order = ["name", "game", "format", "seats", "deadline", "final_rounds", "best_of"]

    @property
    def options(self) -> dict[str, Any]:
        deadline = self.cleaned_data["deadline"]
        return super().options | {"deadline": deadline and deadline.isoformat()}


class DeadlineForm(forms.Form):
    deadline = forms.DateTimeField(widget=_WHEN, label="Deadline, in UTC")


@login_required
def my_competitions(request: SignedIn) -> HttpResponse:
    host = request.user
    form = NewCompetitionForm(request.POST or None)
    if form.is_valid():
        with showing_refusals(form):
            options = form.options
            created = create_competition(host, options.pop("name"), [], options)
            return redirect("host", created.pk)
    listed = listed_competitions(request).order_by("-pk")
    context = {
        "form": form if host.may_create_competitions else None,
        "competitions": (listed if host.is_staff else listed.filter(pk__in=host.hosted.all()))[:PAGE_ROWS],
    }
    return render(request, "website/my_competitions.html", context)


@never_cache
@login_required
def overview(request: SignedIn, pk: int) -> HttpResponse:
    competition = _hosted(request, pk)
    form = SettingsForm(
        request.POST or None, initial={name: getattr(competition, name) for name in SettingsForm.base_fields}
    )
    if form.is_valid():
        with showing_refusals(form):
            changes = {name: form.options[name] for name in form.changed_data}
            change_competition(request.user, competition, changes)
            messages.success(request, "Saved.")
            return redirect("host", pk)
    entries = competition.entries.filter(bot__name__gt=words(request, "after")).order_by("bot__name")
    entries = entries.select_related("bot__owner", "bot__ranked_version", "frozen_version", "team")
    entered = competition.entries.filter(is_active=True)
    idle = competition.memberships.exclude(user__in=entered.values("bot__owner")).exclude(
        team__in=entered.exclude(team=None).values("team")
    )
    context = {
        "competition": competition,
        "join_link": request.build_absolute_uri(
            reverse("join-by-code", query={"code": competition.join_code})
        ),
        "entries": page_of(entries[: PAGE_ROWS + 1], lambda entry: entry.bot.name),
        "entered": entered.count(),
        "idle_members": idle.select_related("user").order_by("user__username")[: 5 * PAGE_ROWS],
        "rounds": progress_of(competition, request.user),
        "unplayed": unplayed_deciders(competition).order_by("pk").values_list("pk", flat=True)[:PAGE_ROWS],
        "statuses": {
            status: verb for status, verb in SetStatus.VERBS.items() if status != competition.status
        },
        "own_bots": request.user.bots.without_people()
        .filter(game=competition.game_id)
        .order_by("name")[:PAGE_ROWS],
        "deadline_form": DeadlineForm(initial={"deadline": competition.deadline}),
        "form": form,
        "records": competition.audit_records.select_related("by").order_by("-pk")[:20],
    }
    return render(request, "website/host.html", context)


@require_POST
@login_required
def act(request: SignedIn, pk: int, name: str) -> HttpResponse:
    competition, back = _hosted(request, pk), reverse("host", args=[pk])
    with showing_refusals(request):
        action = _action(name, competition, request)
        action.ensure_allowed(request.user)
        if question := asking_first(request, action.title, action.consequences(), back):
            return question
        action.perform(request.user)
        messages.success(request, f"Done: {action.title}.")
    return redirect(back)


@require_safe
@never_cache
@login_required
def marks(request: SignedIn, pk: int) -> HttpResponseBase:
    competition = _hosted(request, pk)
    return attachment(competition, "marks.csv", "text/csv; charset=utf-8", exports.marks_csv(competition))


def _hosted(request: SignedIn, pk: int) -> Competition:
    if not (competition := visible_competition(request, pk)).is_hosted_by(request.user):
        raise PermissionDenied("This page is for the competition's hosts and for staff.")
    return competition


def _action(name: str, competition: Competition, request: SignedIn) -> Action:
    def given(field: forms.Field, what: str) -> Any:
        try:
            return field.clean(request.POST.get(what))
        except forms.ValidationError as error:
            raise RefusedError(f"That is no {what} of {competition}. Check it.") from error

    on_bots: dict[str, Callable[[Competition, Bot], Action]] = {
        "disqualify": Disqualify,
        "reinstate": Reinstate,
        "add-baseline": AddBaseline,
    }
    on_matches = {"cancel": CancelMatch, "play-again": PlayAgain}
    if name in on_bots:
        return on_bots[name](
            competition, given(forms.ModelChoiceField(Bot.objects.visible_to(request.user)), "bot")
        )
    if name in on_matches:
        return on_matches[name](given(forms.ModelChoiceField(competition.matches.all()), "match"))
    match name:
        case "deadline":
            return MoveDeadline(competition, given(forms.DateTimeField(), "deadline").astimezone(UTC))
        case "status":
            return SetStatus(competition, Status(given(forms.ChoiceField(choices=SetStatus.VERBS), "status")))
        case "remove-member":
            members = User.objects.filter(memberships__competition=competition)
            return RemoveMember(competition, given(forms.ModelChoiceField(members), "member"))
        case "pay":
            return PayPrizes(competition)
    raise Http404
