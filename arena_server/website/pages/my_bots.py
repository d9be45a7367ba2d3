"""An author's own bots. Every upload is under /my/bots/, where oversized ones are refused early."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Prefetch, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from arena_client.bot_zip.problems import Problem, Severity
from arena_server.authors import agents, bots
from arena_server.authors.games import default_game
from arena_server.authors.mistaken_bots import delete_bot, has_a_record, rename_bot
from arena_server.authors.playing import missed_deadlines
from arena_server.authors.quotas import allowances_of
from arena_server.models import Bot, BotVersion, Competition, Entry, Race
from arena_server.reports.bots import entries_of
from arena_server.reports.matches import matches_of
from arena_server.website.confirming import asking_first
from arena_server.website.fields import MarkdownField
from arena_server.website.once import acts_once
from arena_server.website.paging import PAGE_ROWS, number, page_of, words
from arena_server.website.uploads import KEEP_DATA, KEEP_DATA_HINT, NewBotForm, VersionForm, ZipField
from arena_server.website.visitors import SignedIn, bots_run_by, showing_refusals, visible_bot

VERSION_ROWS = 10


class SettingsForm(forms.Form):
    biography = MarkdownField(rows=6, required=False, help_text="For its page, in Markdown.")
    data_enabled = forms.BooleanField(required=False, label=KEEP_DATA, help_text=KEEP_DATA_HINT)
    zip_is_public = forms.BooleanField(required=False, label="Let anyone download its latest Bot Zip")
    data_is_public = forms.BooleanField(required=False, label="Let anyone download its Bot Data")
    notes_are_public = forms.BooleanField(
        required=False, label="Let anyone read the notes on its moves", help_text="Of all its finished games."
    )


class DataForm(forms.Form):
    bot_data = ZipField(label="New Bot Data", help_text="A zip of what goes in its data folder.")


@require_safe
@login_required
def overview(request: SignedIn) -> HttpResponse:
    latest = BotVersion.objects.filter(bot=OuterRef("pk"))[:1]
    active = Entry.objects.filter(
        is_active=True, competition__in=Competition.objects.visible_to(request.user)
    )
    own = (
        bots_run_by(request.user)
        .filter(name__gt=words(request, "after"))
        .select_related("game", "ranked_version")
        .annotate(number=Subquery(latest.values("number")), state=Subquery(latest.values("state")))
        .prefetch_related(Prefetch("entries", active.select_related("competition")))
    )
    context = {
        "bots": page_of(own[: PAGE_ROWS + 1], lambda bot: bot.name),
        "allowances": allowances_of(request.user),
    }
    return render(request, "website/my_bots.html", context)


@login_required
@acts_once
def create(request: SignedIn) -> HttpResponse:
    initial = {"game": words(request, "game") or default_game()}
    form = NewBotForm(request.user, request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        with showing_refusals(form):
            given = form.cleaned_data
            bot = bots.create_bot(
                request.user,
                given["name"],
                given["type"],
                Race(given.get("race") or Race.RANDOM),
                given["zip"],
                data_enabled=given["data_enabled"],
                game=given["game"],
            )
            return _uploaded(
                request, bot, f"{bot} is uploaded. Now enter it in a competition.", form.problems
            )
    return render(request, "website/new_bot.html", {"form": form})


@require_safe
@login_required
def manage(request: SignedIn, pk: int) -> HttpResponse:
    return _page(request, own_bot(request, pk))


@require_POST
@login_required
def upload(request: SignedIn, pk: int) -> HttpResponse:
    bot = own_bot(request, pk)
    form = VersionForm(bot, request.POST, request.FILES)
    if form.is_valid():
        with showing_refusals(form):
            before = bot.latest_version
            latest = bots.update_bot(
                request.user, bot, bots.Changes(zip=form.cleaned_data["zip"])
            ).latest_version
            news = "has these very files already" if latest == before else "is uploaded"
            return _uploaded(request, bot, f"Version {latest.number} {news}. {latest.note}", form.problems)
    return _page(request, bot, version_form=form)


@require_POST
@login_required
def upload_data(request: SignedIn, pk: int) -> HttpResponse:
    bot, form = own_bot(request, pk), DataForm(request.POST, request.FILES)
    if form.is_valid():
        with showing_refusals(form):
            return _saved(request, bot, bots.Changes(data=form.cleaned_data["bot_data"]))
    return _page(request, bot, data_form=form)


@require_POST
@login_required
def change_settings(request: SignedIn, pk: int) -> HttpResponse:
    bot, form = own_bot(request, pk), SettingsForm(request.POST)
    if form.is_valid():
        with showing_refusals(form):
            return _saved(request, bot, bots.Changes(**form.cleaned_data))
    return _page(request, bot, settings_form=form)


@require_POST
@login_required
def restore_version(request: SignedIn, pk: int, number: int) -> HttpResponse:
    old = get_object_or_404(own_bot(request, pk).versions, number=number)
    with showing_refusals(request):
        restored = bots.restore_version(request.user, old)
        messages.success(request, f"Version {restored.number} has the files of version {number}.")
    return redirect("my-bot", pk)


@require_POST
@login_required
def restore_data(request: SignedIn, pk: int, data_id: int) -> HttpResponse:
    old = get_object_or_404(own_bot(request, pk).data_versions, pk=data_id)
    with showing_refusals(request):
        bots.restore_data(request.user, old)
        messages.success(request, "That Bot Data is the present one again.")
    return redirect("my-bot", pk)


@require_POST
@login_required
def rename(request: SignedIn, pk: int) -> HttpResponse:
    with showing_refusals(request):
        rename_bot(request.user, own_bot(request, pk), request.POST.get("name", "").strip())
        messages.success(request, "It is renamed.")
    return redirect("my-bot", pk)


@require_POST
@login_required
def delete(request: SignedIn, pk: int) -> HttpResponse:
    bot, back = own_bot(request, pk), reverse("my-bot", args=[pk])
    cost = ["Its versions, its Bot Data and its trials are deleted for good."]
    if question := asking_first(request, f"Delete {bot}", cost, back):
        return question
    with showing_refusals(request):
        delete_bot(request.user, bot)
        messages.success(request, f"{bot} is deleted.")
        return redirect("my-bots")
    return redirect(back)


def own_bot(request: SignedIn, pk: int) -> Bot:
    if not (bot := visible_bot(request, pk)).is_run_by(request.user):
        raise PermissionDenied(f"Only {bot.owner} and their team may change {bot}.")
    return bot


def _warn_of_deadlines(request: SignedIn, bot: Bot) -> None:
    for competition in missed_deadlines(bot):
        messages.warning(request, f"The deadline of {competition} has passed, so this does not count there.")


def _saved(request: SignedIn, bot: Bot, changes: bots.Changes) -> HttpResponse:
    bots.update_bot(request.user, bot, changes)
    messages.success(request, "Saved.")
    if (changes.data or changes.data_enabled is False) and bot.data_id and not bot.data_enabled:
        messages.warning(request, f"No match gets its Bot Data until you tick “{KEEP_DATA}”.")
    if changes.data:
        _warn_of_deadlines(request, bot)
    return redirect("my-bot", bot.pk)


def _uploaded(request: SignedIn, bot: Bot, news: str, problems: list[Problem]) -> HttpResponse:
    messages.success(request, news)
    _warn_of_deadlines(request, bot)
    for problem in problems:
        level = messages.INFO if problem.severity is Severity.NOTE else messages.WARNING
        messages.add_message(request, level, f"{problem.severity.title()}: {problem.message} {problem.fix}")
    return redirect("my-bot", bot.pk)


def _page(request: SignedIn, bot: Bot, **refused: forms.Form) -> HttpResponse:
    viewer, latest = request.user, bot.latest_version
    entries = [entry for entry in entries_of(bot, viewer) if entry.is_active]
    of_its_game = Competition.objects.visible_to(viewer).filter(game=bot.game, ended=None, frozen=None)
    others = of_its_game.exclude(pk__in=[entry.competition_id for entry in entries]).select_related("stakes")
    older = bot.versions.filter(number__lt=number(request) or latest.number + 1).select_related("file")
    context = {
        "bot": bot,
        "is_mine": True,
        "may_go": bot.owner_id == viewer.pk and not has_a_record(bot),
        "may_be_agent": agents.may_be_agent(bot),
        "latest": latest,
        "entries": entries,
        "others": others.order_by("-pk")[:20],
        "versions": page_of(older[: VERSION_ROWS + 1], lambda version: version.number, VERSION_ROWS),
        "data_versions": bot.data_versions.select_related("file"),
        "matches": matches_of(bot, viewer, limit=8),
        "version_form": VersionForm(bot),
        "data_form": DataForm(),
        "settings_form": SettingsForm(
            initial={name: getattr(bot, name) for name in SettingsForm.base_fields}
        ),
    }
    return render(request, "website/my_bot.html", context | refused | {"is_refused": bool(refused)})
