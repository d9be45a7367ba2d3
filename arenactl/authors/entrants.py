"""A bot as its author names it on the command line, made into a seat."""

import shutil
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from arena_client.bot_zip import detect_type, pack_folder
from arena_client.bot_zip.manifest import Manifest
from arena_client.bot_zip.programs import is_program
from arena_client.bot_zip.submissions import as_bot, name_of
from arena_core.bots import BotType, Race
from arena_core.errors import InputError
from arena_core.images import ImageName
from arena_core.model import first_mistake
from arena_core.resources.match import Map, Seat, Source
from arena_core.units import Digest
from arena_games.catalog import GameFolder
from arenactl.authors.bots.building import build
from arenactl.authors.bots.neighbours import neighbours_of
from arenactl.authors.bots.sources import checkout, image_folder
from arenactl.authors.where import Runtime
from arenactl.terminal import tell
from caching_server.digests import digest_of

Files = dict[Digest, Path]
ME = "me"

_SOURCES = {"git": checkout, "image": image_folder}
_TYPES_BY_SUFFIX = {Path(kind.entry_point("bot")).suffix: kind for kind in BotType if kind.version_command}


@dataclass(frozen=True)
class Packed:
    seat: Seat
    files: Files
    """Every file that the seat names by its digest."""


@dataclass(frozen=True)
class Entrant:
    bot: str
    name: str | None = None
    type: BotType | None = None
    race: Race = "R"
    data: Path | None = None
    args: Sequence[str] = ()
    options: Mapping[str, int | str] = field(default_factory=dict)

    @property
    def person(self) -> Seat | None:
        """Unless there is a file of that name."""
        if self.bot != ME or Path(ME).exists():
            return None
        return self._seat_named(self.name or "Me").but(type=BotType.PERSON, save_data=False)

    def source(self, game: GameFolder) -> Path:
        if Path(self.bot).exists():
            return Path(self.bot)
        scheme, _, rest = self.bot.partition(":")
        if rest and scheme in _SOURCES:
            return _SOURCES[scheme](rest)
        if self.bot in game.example_bots:
            return game.example_bots[self.bot]
        if installed := shutil.which(self.bot):
            return Path(installed)
        examples = f", or an example bot ({', '.join(game.example_bots)})" if game.example_bots else ""
        raise InputError(
            "NoSuchBot", f"There is no bot {self.bot!r}. Name a zip, a folder or a program{examples}."
        )

    def seat(self, game: GameFolder) -> Seat:
        if self.type and self.type.is_remote:
            raise InputError(
                "WrongUsage", f"A bot here cannot be of the type {self.type}. See `play me` and `connect`."
            )
        source = self.source(game)
        return self._seat_named(self.name or name_of(source, game))

    def _seat_named(self, name: str) -> Seat:
        # A UUID as on the ladder, and the same in every match, since bots file what they learn under it.
        bot_id = str(uuid.uuid5(uuid.NAMESPACE_OID, ascii(name)))
        try:
            return Seat(
                name=name,
                id=bot_id,
                race=self.race,
                save_data=True,
                args=list(self.args),
                options=dict(self.options),
            )
        except ValidationError as error:
            if error.errors()[0]["loc"][0] != "name":
                raise InputError(
                    "BadSeat", f"{name} cannot play like this ({first_mistake(error)}). Correct that."
                ) from error
            raise InputError(
                "BadBotName",
                f"{name!r} cannot be a bot's name. Give one of up to 100 characters, with no slash.",
            ) from error

    def is_a_movable_image(self, game: GameFolder) -> bool:
        image = Manifest.in_folder(self.source(game)).image
        return image is not None and ImageName.parse(image).digest is None

    def pack(self, game: GameFolder, scratch: Path, runtime: Runtime = Runtime.PROCESS) -> Packed:
        """Raises BadBotZipError if the bot has no entry point to tell its type by."""
        scratch.mkdir()
        seat, source = self.seat(game), self.source(game)
        build(source, seat.name)
        if runtime is not Runtime.PROCESS and (source / "requirements.txt").is_file():
            from arenactl.authors.bots.packing import pack_bot  # Slow to load.

            # An image lacks the packages that this machine has.
            pack_bot(source, scratch / "bot.zip", game=game, name=seat.name, bot_type=self.type)
            source = scratch / "bot.zip"
        source = as_bot(source, game, scratch / "bot.zip")
        try:
            bot_zip = _zipped(self._with_a_folder(source, seat.name, scratch / "bot"), scratch / "bot.zip")
            data_zip = _zipped(self.data, scratch / "data.zip") if self.data else None
            digests = {file: digest_of(file) for file in (bot_zip, data_zip) if file}
        except OSError as error:
            raise InputError(
                "Unreadable", f"Cannot read {error.filename} ({error.strerror}). Check the path."
            ) from error
        seat = seat.but(
            type=self.type or detect_type(bot_zip, seat.name),
            zip=Source(digest=digests[bot_zip]),
            data=Source(digest=digests[data_zip]) if data_zip else None,
        )
        return Packed(seat, {digest: file for file, digest in digests.items()})

    def _with_a_folder(self, source: Path, name: str, folder: Path) -> Path:
        """A bare program becomes the entry point of a bot, which also has the files that it names."""
        if source.is_dir() or not (found := _type_of_bare_program(source)):
            return source
        folder.mkdir()
        entry_point = folder / (self.type or found).entry_point(name)
        shutil.copy(source, entry_point)
        if neighbours := [path for path in neighbours_of(source) if path.name != entry_point.name]:
            tell(f"{name} takes along {', '.join(path.name for path in neighbours)}.")
        for path in neighbours:
            (folder / path.name).symlink_to(path)
        return folder


def map_of(file_or_name: str) -> tuple[Map, Files]:
    file = Path(file_or_name)
    try:
        if not file.is_file():
            return Map(name=file_or_name), {}
        digest = digest_of(file)
        return Map(name=file.stem, digest=digest), {digest: file}
    except (OSError, ValidationError) as error:
        raise InputError(
            "NoSuchMap", f"Cannot read the map {file_or_name!r}. Name a map's file, or an installed map."
        ) from error


def _type_of_bare_program(file: Path) -> BotType | None:
    suffix = file.suffix.lower()
    if suffix in _TYPES_BY_SUFFIX:
        return _TYPES_BY_SUFFIX[suffix]
    with file.open("rb") as content:
        return BotType.CPPLINUX if suffix != ".zip" and is_program(content.read(256)) else None


def _zipped(source: Path, archive: Path) -> Path:
    if not source.is_dir():
        return source
    pack_folder(source, archive)
    return archive
