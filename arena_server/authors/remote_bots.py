"""The rows for those who play from elsewhere: a person in a game, or a bot on its author's machine.

Seats, entries and ratings all refer to a bot with a version. So these have one, whose zip only says so.
"""

import io
import zipfile

from arena_core.bots import BotType
from arena_server.authors.bots import ensure_may_create
from arena_server.authors.refusals import ensure_author
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.versions import add_version
from arena_server.models import Bot, Game, StoredFile, User, exclusively
from arena_server.models.files import release


def person(user: User, game: Game) -> Bot:
    """No bot can have such a name. Call it with no lock held."""
    ensure_author(user)
    return _found_or_made(user, game, f"@{user.username}"[:50], BotType.PERSON)


def remote_bot(author: User, game: Game, name: str) -> Bot:
    return _found_or_made(author, game, name, BotType.REMOTE)


def _found_or_made(owner: User, game: Game, name: str, kind: BotType) -> Bot:
    known = owner.bots.filter(game=game, type=kind)
    if kind is BotType.REMOTE:
        known = known.filter(name=name) if name.isprintable() else known.none()
    if bot := known.first():
        return bot
    with StoredFile.storing(_zip_that_says_so()) as zip, exclusively():
        if bot := known.first():
            release(zip)
            return bot
        if kind is BotType.REMOTE:
            _ensure_may_have(owner, name)
        bot = Bot.objects.create(name=name, owner=owner, game=game, type=kind, zip=zip)
        add_version(bot, zip, needs_trial=False, note="It plays from elsewhere.")
        return bot


def _ensure_may_have(author: User, name: str) -> None:
    try:
        ensure_may_create(author, name)
    except RefusedError as refusal:
        raise RefusedError(f"There can be no remote bot {name[:60]!r}. {refusal}") from None


def _zip_that_says_so() -> io.BytesIO:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("README.txt"), "This seat is played from elsewhere.\n")
    return content
