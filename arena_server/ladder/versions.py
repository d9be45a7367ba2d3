"""A bot's files, and those that it had before. Call these with a bot that was read under a lock."""

from django.utils import timezone

from arena_server.ladder import trials
from arena_server.models import Bot, BotVersion, Match, StoredFile
from arena_server.models.files import release

KEPT_DATA_VERSIONS = 5


def add_version(bot: Bot, zip: StoredFile, *, needs_trial: bool, note: str = "") -> BotVersion:
    """The zip becomes the bot's latest version, with the bot's present type. The same again adds none."""
    version = bot.versions.select_related("file").first()
    if version and _is_same(version.file, zip) and version.type == bot.type:
        release(zip)
        if version.state == BotVersion.State.FAILED:  # What it lacked, such as credits, may be there now.
            version.state = BotVersion.State.UNTRIED
            version.save(update_fields=["state"])
    else:
        bot.versions.filter(state=BotVersion.State.UNTRIED).update(state=BotVersion.State.SKIPPED)
        trials.outdate_failures(bot)
        version = bot.versions.create(
            number=version.number + 1 if version else 1, file=zip, type=bot.type, note=note
        )
        bot.zip, bot.zip_updated, bot.crash_run = zip, timezone.now(), 0
        bot.save(update_fields=["zip", "zip_updated", "crash_run", "type"])
    if needs_trial:
        trials.try_latest(bot)
        version.refresh_from_db()
    elif version.state != BotVersion.State.ACCEPTED:
        trials.accept(version, note)
    return version


def set_data(bot: Bot, data: StoredFile, match: Match | None = None) -> None:
    """The same again adds no version, so a bot that has stopped learning keeps its history."""
    if bot.data and _is_same(bot.data, data):
        return
    bot.data = data
    bot.save(update_fields=["data"])
    bot.data_versions.create(file=data, match=match)
    for old in bot.data_versions.select_related("file")[KEPT_DATA_VERSIONS:]:
        old.delete()
        release(old.file)


def _is_same(one: StoredFile, other: StoredFile) -> bool:
    return (one.md5, one.size_bytes) == (other.md5, other.size_bytes)
