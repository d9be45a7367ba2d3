"""What can be downloaded, and at which URL."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse

from arena_server.files.signing import signed_url
from arena_server.files.storage import direct_bucket
from arena_server.models import (
    Bot,
    BotVersion,
    DataVersion,
    Entry,
    Map,
    Participation,
    Result,
    StoredFile,
)

NAMES_IN_A_FILE_NAME = 4


@dataclass(frozen=True)
class Download:
    kind: str
    row_id: int
    file_name: str
    file: StoredFile | None
    bot: Bot | None = None
    table: str | None = None
    """Where `row_id` is, if the kind does not say."""

    def url(self, request: HttpRequest) -> str | None:
        """Signing grants access, so the caller must first have checked who is asking."""
        return self.url_at_the_bucket() or self.url_at_the_arena(request)

    def url_at_the_bucket(self) -> str | None:
        bucket = direct_bucket()
        return bucket.download_url(str(self.file.content), self.file_name) if bucket and self.file else None

    def url_at_the_arena(self, request: HttpRequest) -> str | None:
        """It names a kind of file and a row, and gets that row's present file."""
        if not self.file:
            return None
        path = reverse("download", args=[self.table or self.kind, self.row_id, self.file_name])
        return signed_url(request, "GET", path)


def bot_zip(bot: Bot) -> Download:
    return Download("bot_zip", bot.pk, f"{bot.name}.zip", bot.zip, bot)


def bot_data(bot: Bot) -> Download:
    return Download("bot_data", bot.pk, f"{bot.name}_data.zip", bot.data, bot)


def bot_version(version: BotVersion) -> Download:
    return Download(
        "bot_zip", version.pk, f"{version.bot.name}.zip", version.file, version.bot, "bot_version"
    )


def data_version(version: DataVersion) -> Download:
    name = f"{version.bot.name}_data.zip"
    return Download("bot_data", version.pk, name, version.file, version.bot, "data_version")


def frozen_data(entry: Entry) -> Download:
    name = f"{entry.bot.name}_data.zip"
    return Download("bot_data", entry.pk, name, entry.frozen_data, entry.bot, "frozen_data")


def seat_zip(seat: Participation) -> Download:
    """What plays there, which need not be the bot's latest."""
    return bot_version(seat.version) if seat.version else bot_zip(seat.bot)


def seat_data(seat: Participation) -> Download:
    return frozen_data(seat.entry) if seat.is_frozen and seat.entry else bot_data(seat.bot)


def bot_log(seat: Participation) -> Download:
    log = seat.log if seat.shows_log else None
    return Download("bot_log", seat.pk, f"{seat.match_id}_{seat.bot.name}.zip", log, seat.bot)


def map_file(map: Map) -> Download:
    return Download("map", map.pk, map.file_name, map.file)


def replay(result: Result) -> Download:
    match = result.match
    names = "_".join(bot.name for bot in match.bots[:NAMES_IN_A_FILE_NAME])
    file = result.replay if result.shows_replay else None
    return Download("replay", result.pk, f"{match.pk}_{names}.{match.game.replay_extension}", file)


def client_log(result: Result) -> Download:
    log = result.client_log if result.shows_client_log else None
    return Download("client_log", result.pk, f"{result.match_id}_arenaclientlog.zip", log)


BY_KIND: dict[str, Callable[[int], Download]] = {
    "bot_zip": lambda pk: bot_zip(Bot.objects.select_related("zip").get(pk=pk)),
    "bot_data": lambda pk: bot_data(Bot.objects.select_related("data").get(pk=pk)),
    "bot_version": lambda pk: bot_version(BotVersion.objects.select_related("file", "bot").get(pk=pk)),
    "data_version": lambda pk: data_version(
        get_object_or_404(DataVersion.objects.select_related("file"), pk=pk)
    ),
    "frozen_data": lambda pk: frozen_data(Entry.objects.select_related("frozen_data").get(pk=pk)),
    "bot_log": lambda pk: bot_log(Participation.objects.get(pk=pk)),
    "map": lambda pk: map_file(Map.objects.select_related("file").get(pk=pk)),
    "replay": lambda pk: replay(Result.objects.get(pk=pk)),
    "client_log": lambda pk: client_log(Result.objects.get(pk=pk)),
}
