"""A bot as its author names it on the command line, made into a seat."""

import uuid
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from arena_client.bot_zip import detect_type, pack_folder
from arena_core.bots import BotType, Race
from arena_core.errors import InputError
from arena_core.resources.match import Seat
from arena_games.catalog import GameFolder


@dataclass(frozen=True)
class Packed:
    seat: Seat
    zip: Path
    data: Path | None


@dataclass(frozen=True)
class Entrant:
    bot: str
    name: str | None = None
    type: BotType | None = None
    race: Race = "R"
    data: Path | None = None

    def source(self, game: GameFolder) -> Path:
        if Path(self.bot).exists():
            return Path(self.bot)
        if self.bot in game.example_bots:
            return game.example_bots[self.bot]
        examples = f", or an example bot ({', '.join(game.example_bots)})" if game.example_bots else ""
        raise InputError("NoSuchBot", f"There is no bot {self.bot!r}. Name a zip or a folder{examples}.")

    def seat(self, game: GameFolder) -> Seat:
        source = self.source(game)
        name = self.name or (source.resolve().name if source.is_dir() else source.stem)
        try:
            # A UUID as on the ladder, and the same in every match, since bots file what they learn under it.
            bot_id = uuid.uuid5(uuid.NAMESPACE_OID, ascii(name))
            return Seat(name=name, id=str(bot_id), race=self.race, save_data=True)
        except ValidationError as error:
            raise InputError(
                "BadBotName",
                f"{name!r} cannot be a bot's name. Give one of up to 100 characters, with no slash.",
            ) from error

    def pack(self, game: GameFolder, scratch: Path) -> Packed:
        """Raises BadBotZipError if the bot has no entry point to tell its type by."""
        scratch.mkdir()
        seat = self.seat(game)
        bot_zip = _zipped(self.source(game), scratch / "bot.zip")
        data_zip = _zipped(self.data, scratch / "data.zip") if self.data else None
        return Packed(seat.but(type=self.type or detect_type(bot_zip, seat.name)), bot_zip, data_zip)


def _zipped(source: Path, archive: Path) -> Path:
    try:
        if source.is_dir():
            pack_folder(source, archive)
            return archive
        source.open("rb").close()
    except OSError as error:
        raise InputError("Unreadable", f"Cannot read {source} ({error.strerror}). Check the path.") from error
    return source
