from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from arena_server.authors.bots import restore_bot_data, restore_zip
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, BotVersion, CrashAlert, DataVersion
from arena_server.website.admin.base import Admin, RecordAdmin, list_link


@admin.register(Bot)
class BotAdmin(Admin):
    """Staff upload their own bots on the site, as anyone does."""

    list_display = ["name", "owner", "game", "type", "zip_updated"]
    list_filter = ["game"]
    search_fields = ["name", "owner__username"]
    ordering = ["name"]
    autocomplete_fields = ["owner"]
    readonly_fields = ["name", "game", "type", "history"]
    fields = [
        *readonly_fields,
        "owner",
        "race",
        "biography",
        "data_enabled",
        "zip_is_public",
        "data_is_public",
        "notes_are_public",
    ]

    def view_on_site(self, bot: Bot) -> str:
        return reverse("bot", args=[bot.pk])

    def history(self, bot: Bot) -> str:
        zips = list_link("Bot Zips", "botversion", bot__id__exact=bot.pk)
        return format_html("{} · {}", zips, list_link("Bot Data", "dataversion", bot__id__exact=bot.pk))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def is_deletable(self, row: Any) -> bool:
        return False


@admin.register(BotVersion)
class BotVersionAdmin(RecordAdmin):
    list_display = ["__str__", "state", "created", "note", "download"]
    list_select_related = ["bot"]
    list_filter = ["state"]
    search_fields = ["bot__name"]
    ordering = ["-pk"]
    actions = ["restore"]

    def download(self, version: BotVersion) -> str:
        return format_html(
            '<a href="{}">Zip</a>', reverse("get-version", args=[version.bot_id, version.number])
        )

    @admin.action(description="Make each its bot's latest, and accept it without a trial")
    def restore(self, request: HttpRequest, versions: QuerySet[BotVersion]) -> None:
        for version in versions.order_by("pk"):
            self.message_user(request, f"{restore_zip(version, needs_trial=False)} is accepted.")
            self.log_change(request, version, "Restored.")


@admin.register(DataVersion)
class DataVersionAdmin(RecordAdmin):
    list_display = ["__str__", "file"]
    list_select_related = ["bot", "file"]
    search_fields = ["bot__name"]
    actions = ["restore"]

    @admin.action(description="Make each its bot's present Bot Data")
    def restore(self, request: HttpRequest, versions: QuerySet[DataVersion]) -> None:
        for version in versions.order_by("pk"):
            try:
                restore_bot_data(version)
            except RefusedError as refusal:
                self.message_user(request, f"{version}: {refusal}", messages.ERROR)
            else:
                self.message_user(request, f"{version} is restored.")
                self.log_change(request, version, "Restored.")


@admin.register(CrashAlert)
class CrashAlertAdmin(RecordAdmin):
    list_display = ["__str__", "created"]
    list_select_related = ["bot"]

    def is_deletable(self, row: Any) -> bool:
        return True
