"""Labels that bots give to their matches."""

import re
from collections.abc import Iterable

MAX_TAGS = 32
MAX_TAG_LENGTH = 32


def clean_tags(tags: Iterable[str | None]) -> list[str]:
    """A bad tag is mended or dropped. It never costs a result."""
    mended = (re.sub(r"[^a-z0-9 _:-]", "", tag.lower().strip())[:MAX_TAG_LENGTH] for tag in tags if tag)
    return list(dict.fromkeys([tag for tag in mended if tag][:MAX_TAGS]))
