"""What can be downloaded. A URL names a kind of file and a row, and gets that row's present file."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse

from arena_server.files.signing import signed_url
from arena_server.models import Bot, Map, Participation, Result, StoredFile


@dataclass(frozen=True)
class Download:
    kind: str
    row_id: int
    file_name: str
    file: StoredFile | None
    bot: Bot | None = None

    def url(self, request: HttpRequest) -> str | None:
        """Signing grants access, so the caller must first have checked who is asking."""
        if not self.file:
            return None
        return signed_url(request, "GET", reverse("download", args=[self.kind, self.row_id, self.file_name]))


def bot_zip(bot: Bot) -> Download:
    return Download("bot_zip", bot.pk, f"{bot.name}.zip", bot.zip, bot)


def bot_data(bot: Bot) -> Download:
    return Download("bot_data", bot.pk, f"{bot.name}_data.zip", bot.data, bot)


def bot_log(seat: Participation) -> Download:
    return Download("bot_log", seat.pk, f"{seat.match_id}_{seat.bot.name}.zip", seat.log, seat.bot)


def map_file(map: Map) -> Download:
    return Download("map", map.pk, map.file_name, map.file)


def replay(result: Result) -> Download:
    match = result.match
    names = "_".join(seat.bot.name for seat in match.participations.all())
    return Download("replay", result.pk, f"{match.pk}_{names}.{match.game.replay_extension}", result.replay)


def client_log(result: Result) -> Download:
    return Download("client_log", result.pk, f"{result.match_id}_arenaclientlog.zip", result.client_log)


BY_KIND: dict[str, Callable[[int], Download]] = {
    "bot_zip": lambda pk: bot_zip(Bot.objects.select_related("zip").get(pk=pk)),
    "bot_data": lambda pk: bot_data(Bot.objects.select_related("data").get(pk=pk)),
    "bot_log": lambda pk: bot_log(Participation.objects.get(pk=pk)),
    "map": lambda pk: map_file(Map.objects.select_related("file").get(pk=pk)),
    "replay": lambda pk: replay(Result.objects.get(pk=pk)),
    "client_log": lambda pk: client_log(Result.objects.get(pk=pk)),
}
