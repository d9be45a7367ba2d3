"""Django's storage in an S3 bucket. Credentials and endpoint come from the usual AWS_* variables."""

import tempfile
from typing import IO

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage  # type: ignore[import-untyped]

from arena_core.errors import InputError
from arena_server.files.direct import OPAQUE, DirectBucket
from caching_server.s3_config import few_checksums

CONNECTIONS = 50


class BucketStorage(S3Storage):  # type: ignore[misc]
    def __init__(self, bucket: str, prefix: str, public_url: str | None = None) -> None:
        config = Config(
            connect_timeout=10,
            retries={"total_max_attempts": 3, "mode": "standard"},
            max_pool_connections=CONNECTIONS,
        )
        config = config.merge(few_checksums())
        root = f"{prefix.strip('/')}/".lstrip("/")
        super().__init__(
            bucket_name=bucket, location=f"{root}files", client_config=config, max_memory_size=2**20
        )
        self._root, self._public_url = root, public_url
        self.direct: DirectBucket | None = None

    def _save(self, name: str, content: "File[bytes]") -> str:
        # An upload that is tried again needs to seek, and a request's body cannot.
        with tempfile.SpooledTemporaryFile(2**20) as whole:
            for chunk in content.chunks():
                whole.write(chunk)
            whole.seek(0)
            # In one request, whose ETag is the MD5 and which leaves no parts behind if it breaks off.
            self.bucket.meta.client.put_object(
                Bucket=self.bucket_name, Key=self._normalize_name(name), Body=whole, ContentType=OPAQUE
            )
        return name

    def open_from(self, name: str, offset: int) -> IO[bytes]:
        """Streamed. `open` would first fetch all of it."""
        try:
            wanted = {"Range": f"bytes={offset}-"} if offset else {}
            body: IO[bytes] = self.bucket.Object(self._normalize_name(name)).get(**wanted)["Body"]
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                raise FileNotFoundError(name) from error
            raise
        return body

    def connect(self) -> None:
        try:
            self.bucket.meta.client.head_bucket(Bucket=self.bucket_name)
            if self._public_url:
                self.direct = self._direct(self._public_url)
        except (BotoCoreError, ClientError) as error:
            raise InputError(
                "BadBucket",
                f"Cannot use the bucket {self.bucket_name} ({error}). Check ARENA_SERVER_BUCKET and AWS_*.",
            ) from error

    def _direct(self, public_url: str) -> DirectBucket:
        signing = self.client_config.merge(Config(signature_version="s3v4"))
        public = boto3.Session().client("s3", endpoint_url=public_url, config=signing)
        direct = DirectBucket(self.bucket.meta.client, public, self.bucket_name, self._root)
        if not direct.has_md5_etags():
            raise InputError(
                "BadBucket",
                f"The ETags of the bucket {self.bucket_name} are not MD5s, as under SSE-KMS, so clients "
                "would take its files for damaged. Unset ARENA_SERVER_BUCKET_URL, or encrypt it with SSE-S3.",
            )
        return direct
