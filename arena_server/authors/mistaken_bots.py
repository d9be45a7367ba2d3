"""A bot that was uploaded under the wrong name or game can be renamed or deleted, until it has a record."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db.models import ProtectedError, Q

from arena_client.bot_zip import BadBotZipError, check_bot
from arena_core.bots import BotType
from arena_server.authors.bots import ensure_name_is_free
from arena_server.authors.refusals import ensure_sole_owner
from arena_server.files.storage import opened
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Match, StoredFile, User, exclusively
from arena_server.models.files import release


def has_a_record(bot: Bot) -> bool:
    """It is in a round, or has been."""
    drawn = bot.entries.exclude(division=0, frozen_version=None)
    return drawn.exists() or bot.participations.exclude(entry=None).exists()


def rename_bot(author: User, bot: Bot, name: str) -> None:
    _ensure_may_change(author, bot)
    if not bot.is_remote:
        _ensure_starts_as(name, bot)
    with exclusively():
        _ensure_may_change(author, bot)
        ensure_name_is_free(name, but_for=bot)
        Bot.objects.filter(pk=bot.pk).update(name=name)


@exclusively()
def delete_bot(author: User, bot: Bot) -> None:
    _ensure_may_change(author, bot)
    matches = Match.objects.filter(pk__in=list(bot.participations.values_list("match", flat=True)))
    # They would vanish from the quota, and from others' histories.
    if matches.filter(Q(is_charged=True) | Q(kind=Match.Kind.ROOM)).exists():
        raise RefusedError("It has played requested matches or in rooms, so it stays. You can rename it.")
    files = [
        *bot.versions.values_list("file", flat=True),
        *bot.data_versions.values_list("file", flat=True),
        *(
            pk
            for row in matches.values_list("result__replay", "result__client_log", "participations__log")
            for pk in row
        ),
    ]
    try:
        matches.delete()
        bot.entries.all().delete()
        Bot.objects.filter(pk=bot.pk).delete()
    except ProtectedError as error:
        raise RefusedError("Credits were spent on it, so it stays. You can rename it.") from error
    release(*StoredFile.objects.filter(pk__in=filter(None, files)))


def _ensure_starts_as(name: str, bot: Bot) -> None:
    with TemporaryDirectory(prefix="arena-rename-") as folder:
        with opened(bot.zip) as stored, (archive := Path(folder, "bot.zip")).open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        try:
            check_bot(archive, name=name, bot_type=BotType(bot.type))
        except BadBotZipError as error:
            raise RefusedError(
                f"Its program is named after it. Delete it, and upload it anew. {error}"
            ) from error


def _ensure_may_change(author: User, bot: Bot) -> None:
    ensure_sole_owner(author, bot)
    if has_a_record(bot):
        raise RefusedError("It has been drawn in a competition, whose results name it.")
    if bot.participations.filter(match__status=Match.Status.STARTED).exists():
        raise RefusedError("It is playing. Try again when its match has ended.")
