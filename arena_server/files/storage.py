"""What the disk and the bucket offer beyond Django's storage."""

from typing import IO, TYPE_CHECKING

from django.core.files.storage import default_storage

from arena_server.models import StoredFile

if TYPE_CHECKING:  # boto3 is large, and a folder does without it.
    from arena_server.files.direct import DirectBucket


def opened(file: StoredFile, offset: int = 0) -> IO[bytes]:
    """To be read once and in order."""
    source: IO[bytes] = default_storage.open_from(file.content.name, offset)  # type: ignore[attr-defined]
    return source


def direct_bucket() -> "DirectBucket | None":
    """None where every file passes through the arena."""
    return getattr(default_storage, "direct", None)
