"""Creates and changes bots. Files are checked and stored first, so one short commit makes them live."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import structlog
from django.conf import settings
from django.db import transaction

from arena_client.bot_zip import BadBotZipError, check_bot, check_data, image_named_in
from arena_core.bots import BotType
from arena_core.images import ImageName, Registries
from arena_core.units import readable_size
from arena_server.authors.agents import note_if_agent
from arena_server.authors.games import game_for_new_bot
from arena_server.authors.quotas import quota_of
from arena_server.authors.refusals import RefusedDataError, RefusedZipError, ensure_author, ensure_owner
from arena_server.ladder.calendar import catch_up
from arena_server.ladder.queue import has_fixed_data
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.versions import add_version, set_data
from arena_server.models import Bot, BotVersion, DataVersion, Race, StoredFile, Switches, User, exclusively
from arena_server.models.bots import BOT_NAME
from arena_server.models.files import release
from arena_server.website.markup import mistake_in

log = structlog.get_logger()


class RefusedBiographyError(RefusedError):
    pass


@dataclass(frozen=True)
class Changes:
    """What is None stays as it was."""

    zip: Path | None = None
    data: Path | None = None
    zip_is_public: bool | None = None
    data_is_public: bool | None = None
    data_enabled: bool | None = None
    notes_are_public: bool | None = None
    biography: str | None = None


def create_bot(
    author: User, name: str, bot_type: BotType, race: Race, zip: Path, *, data_enabled: bool, game: str | None
) -> Bot:
    ensure_may_create(author, name)
    _check_zip(zip, name, bot_type, author)
    with _storing(zip) as stored, exclusively():
        ensure_may_create(author, name)  # Another upload may have come first meanwhile.
        bot = Bot.objects.create(
            name=name,
            owner=author,
            game=game_for_new_bot(game),
            type=bot_type,
            race=race,
            zip=stored,
            data_enabled=data_enabled,
        )
        _add_version(bot, stored, needs_trial=True)
        _log_upload(bot)
    return bot


def update_bot(author: User, bot: Bot, changes: Changes) -> Bot:
    """All of the changes, or none. A new zip is a new version, and goes on trial if the bot is entered."""
    ensure_owner(author, bot)
    if "\0" in (changes.biography or ""):  # PostgreSQL cannot store one.
        raise RefusedBiographyError("Null characters are not allowed.")
    if changes.biography != bot.biography and (mistake := mistake_in(changes.biography or "")):
        raise RefusedBiographyError(mistake)
    if changes.zip:
        _check_zip(changes.zip, bot.name, BotType(bot.type), bot.owner)
    if changes.data:
        _check_data(changes.data, bot.owner)
    with ExitStack() as stack:
        zip = stack.enter_context(_storing(changes.zip)) if changes.zip else None
        data = stack.enter_context(_storing(changes.data)) if changes.data else None
        stack.enter_context(exclusively())
        catch_up()
        bot.refresh_from_db()  # A result may have brought new Bot Data meanwhile.
        for field in ("zip_is_public", "data_is_public", "data_enabled", "notes_are_public", "biography"):
            if (value := getattr(changes, field)) is not None:
                setattr(bot, field, value)
        save_with_files(bot, zip, data, needs_trial=True)
        if zip:
            _log_upload(bot)
    return bot


@exclusively()
def restore_version(author: User, version: BotVersion) -> BotVersion:
    """Make an earlier zip the latest again, as a new version. One that was accepted needs no new trial."""
    ensure_owner(author, version.bot)
    return restore_zip(version, needs_trial=version.state != BotVersion.State.ACCEPTED)


@exclusively()
def restore_data(author: User, version: DataVersion) -> None:
    """Make earlier Bot Data the present one. It is refused while a running match will overwrite it."""
    ensure_owner(author, version.bot)
    restore_bot_data(version)


@exclusively()
def restore_zip(version: BotVersion, *, needs_trial: bool) -> BotVersion:
    """For staff, who need not own the bot."""
    catch_up()
    bot = Bot.objects.get(pk=version.bot_id)
    bot.type = version.type
    return add_version(bot, version.file, needs_trial=needs_trial, note=f"Restores version {version.number}.")


@exclusively()
def restore_bot_data(version: DataVersion) -> None:
    """For staff, who need not own the bot."""
    catch_up()
    if not (kept := DataVersion.objects.filter(pk=version.pk).first()):
        raise RefusedDataError("That Bot Data is no longer kept. Choose a later one.")
    _ensure_unlocked(kept.bot)
    set_data(kept.bot, kept.file)


def save_with_files(bot: Bot, zip: StoredFile | None, data: StoredFile | None, *, needs_trial: bool) -> None:
    """Call it `exclusively`, with a bot that was read there."""
    bot.save()
    if data:
        _ensure_unlocked(bot)
        set_data(bot, data)
        release(data)
    if zip:
        _add_version(bot, zip, needs_trial=needs_trial)


def _add_version(bot: Bot, zip: StoredFile, *, needs_trial: bool) -> None:
    version = add_version(bot, zip, needs_trial=needs_trial)
    # After the commit, so that no file is read under the lock.
    transaction.on_commit(partial(note_if_agent, bot, version.file), robust=True)


def _ensure_unlocked(bot: Bot) -> None:
    if has_fixed_data(bot):
        raise RefusedDataError("Cannot edit bot_data when it's frozen (probably in a match)")


def ensure_name_is_free(name: str, but_for: Bot | None = None) -> None:
    """Whatever its case, or one bot could pass for another."""
    if not BOT_NAME.match(name[:50]):
        raise RefusedError(
            "Only alphanumeric (A-Z, a-z, 0-9), period (.), underscore (_) and hyphen (-) "
            "characters are allowed."
        )
    if not BOT_NAME.match(name):
        raise RefusedError("A bot's name has at most 50 characters.")
    if Bot.objects.filter(name__iexact=name).exclude(pk=but_for.pk if but_for else 0).exists():
        raise RefusedError("Bot with this Name already exists.")


def ensure_may_create(author: User, name: str) -> None:
    ensure_author(author)
    ensure_name_is_free(name)
    if author.bots.without_people().count() >= (limit := quota_of(author).bots):
        raise RefusedError(f"You have reached the limit of {limit} bots. Update one of them instead.")


def _check_zip(zip: Path, name: str, bot_type: BotType, owner: User) -> None:
    _check_upload(zip, owner, RefusedZipError)
    try:
        check_bot(zip, name=name, bot_type=bot_type)
    except BadBotZipError as error:
        raise RefusedZipError(str(error)) from error
    if bot_type is BotType.IMAGE:
        _check_image(ImageName.parse(image_named_in(zip, name)))


def _check_image(image: ImageName) -> None:
    registries: Registries = settings.BOT_REGISTRIES
    if not registries.urls:
        raise RefusedZipError("This arena takes no bots that are images. Upload the bot's files instead.")
    if registries.url_for(image) is None:
        raise RefusedZipError(
            f"This arena takes no image from there. Push it to {' or '.join(registries.urls)}."
        )
    if image.digest is None:  # Or a version could be changed after its trial, or after a deadline.
        raise RefusedZipError(
            "A tag can be moved. Name the image as NAME@sha256:..., with the digest that your push printed."
        )


def _check_data(data: Path, owner: User) -> None:
    _check_upload(data, owner, RefusedDataError)
    if not zipfile.is_zipfile(data):
        raise RefusedDataError("The Bot Data is not a zip. Zip the contents of the bot's data folder.")
    try:
        check_data(data)
    except BadBotZipError as error:
        raise RefusedDataError(str(error)) from error


def _check_upload(file: Path, owner: User, refusal: type[RefusedError]) -> None:
    if not Switches.current().uploads:
        raise refusal("Bot uploads are currently disabled.")
    if file.stat().st_size > (limit := quota_of(owner).file_bytes):
        raise refusal(f"File too large. Size should not exceed {readable_size(limit)}.")


@contextmanager
def _storing(path: Path) -> Iterator[StoredFile]:
    with path.open("rb") as source, StoredFile.storing(source) as file:
        yield file


def _log_upload(bot: Bot) -> None:
    transaction.on_commit(partial(log.info, "bot uploaded", bot=bot.name, md5=bot.zip.md5))
