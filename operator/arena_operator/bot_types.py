"""Which types of bot a runtime can start from a zip, so that it claims no match of another."""

import shutil

from arena_client.bot_zip.images import own_record_of
from arena_core.bots import BotType
from arena_core.resources.game import GameSpec

ZIPPED_TYPES: list[BotType] = [kind for kind in BotType if kind is not BotType.IMAGE and not kind.is_remote]
TYPES_IN_OUR_IMAGE = [kind for kind in ZIPPED_TYPES if not kind.needs_a_runtime]


def installed_types() -> list[BotType]:
    """On this machine, or in this container."""
    return [kind for kind in ZIPPED_TYPES if not kind.needs_a_runtime or shutil.which(kind.command("")[0])]


def types_in_images(game: GameSpec, in_default_image: list[BotType]) -> list[BotType]:
    """An image that the Game names is taken to have its runtime, unless we have a record that it does not."""

    def can_start(kind: BotType) -> bool:
        if (image := game.image_for(kind)) is None:
            return kind in in_default_image
        record = own_record_of(image)
        return record is None or record.can_start(kind)

    return [kind for kind in ZIPPED_TYPES if game.images_by_bot or can_start(kind)]
