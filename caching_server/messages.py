"""The JSON bodies that the caching server and its client exchange, and the limit on a file."""

from typing import Self

from pydantic import model_validator

from arena_core.errors import InputError
from arena_core.model import Model
from arena_core.units import Digest, readable_size

CHANNEL_PATH = "/v1/channel"
MAX_FILE_BYTES = 5 * 2**30
"""Above the largest Bot Data, and the most that S3 takes in one request."""


def check_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise InputError(
            "DownloadFailed",
            f"The cache takes no file over {readable_size(MAX_FILE_BYTES)}. Make it smaller.",
        )


def not_held(digest: str) -> InputError:
    return InputError("DownloadFailed", f"The cache does not hold {digest}. Give the file by URL.")


class Wanted(Model):
    """A file to pin: by URL, or one that the cache already holds."""

    url: str | None = None
    authorization: str | None = None
    digest: Digest | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.url is None) == (self.digest is None):
            raise ValueError("give either url or digest")
        return self


class Pinned(Model):
    digest: Digest


class Uploaded(Pinned):
    receipt: str = ""


class Renewal(Model):
    owners: list[str]


class Failure(Model):
    reason: str
    message: str
