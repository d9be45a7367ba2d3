"""A bucket that clients and browsers reach themselves, by URLs that the arena signs.

    files/XX/KEY    a stored file; no URL that writes is ever signed for it
    uploads/KEY     what a client has put in a slot

Whoever has a slot's URL can write there for an hour, even after the result. So a result never refers to
that object, but to a copy, which the bucket makes.
"""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from typing import TYPE_CHECKING

from botocore.exceptions import ClientError
from django.utils.http import content_disposition_header

from arena_server.files.signing import LIFETIME_SECONDS

if TYPE_CHECKING:
    from types_boto3_s3 import S3Client

OPAQUE = "application/octet-stream"
_MD5 = re.compile(r"[0-9a-f]{32}")
_PROBE = b"Is an ETag here the MD5?"


@dataclass(frozen=True)
class Uploaded:
    key: str
    etag: str
    size_bytes: int


class DirectBucket:
    def __init__(self, s3: "S3Client", public: "S3Client", name: str, root: str) -> None:
        """`public` only signs. The arena itself need not be able to reach that address."""
        self._s3, self._public, self._name = s3, public, name
        self._files, self._uploads = f"{root}files/", f"{root}uploads/"

    def has_md5_etags(self) -> bool:
        """Clients hold a download to an ETag that looks like one."""
        etag = self._s3.put_object(Bucket=self._name, Key=f"{self._uploads}probe", Body=_PROBE)["ETag"]
        self.discard("probe")
        return etag.strip('"') == hashlib.md5(_PROBE, usedforsecurity=False).hexdigest()

    def download_url(self, name: str, file_name: str) -> str:
        """The signature covers the type and the disposition, so nobody can have it shown as a page."""
        return self._signed(
            "get_object",
            Key=self._files + name,
            ResponseContentType=OPAQUE,
            ResponseContentEncoding="identity",  # SeaweedFS keeps an uploader's own, even in a copy.
            ResponseContentDisposition=content_disposition_header(True, file_name) or "attachment",
        )

    def upload_url(self, key: str) -> str:
        return self._signed("put_object", Key=self._uploads + key)

    def uploaded(self, key: str) -> Uploaded | None:
        try:
            head = self._s3.head_object(Bucket=self._name, Key=self._uploads + key)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == HTTPStatus.NOT_FOUND:
                return None
            raise
        return Uploaded(key, head["ETag"].strip('"'), head["ContentLength"])

    def copy(self, uploaded: Uploaded, name: str) -> str | None:
        """Gives the MD5, if the ETags tell it and show that the upload has not been replaced meanwhile.

        Raises FileNotFoundError if it has been removed.
        """
        try:
            answer = self._s3.copy_object(
                Bucket=self._name,
                Key=self._files + name,
                CopySource={"Bucket": self._name, "Key": self._uploads + uploaded.key},
                # Drops the headers that the client stored with it.
                MetadataDirective="REPLACE",
                ContentType=OPAQUE,
            )
        except ClientError as error:
            if not self.uploaded(uploaded.key):  # Servers do not agree on the status for that.
                raise FileNotFoundError(uploaded.key) from error
            raise
        etag = answer["CopyObjectResult"]["ETag"].strip('"')
        # Under a key of KMS, an ETag only looks like an MD5.
        is_md5 = _MD5.fullmatch(etag) and "kms" not in answer.get("ServerSideEncryption", "")
        return etag if is_md5 and etag == uploaded.etag else None

    def discard(self, key: str) -> None:
        self._s3.delete_object(Bucket=self._name, Key=self._uploads + key)

    def discard_uploads(self, before: datetime) -> None:
        pages = self._s3.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=self._uploads)
        for page in pages:
            for entry in page.get("Contents", []):
                if entry["LastModified"] < before:
                    self._s3.delete_object(Bucket=self._name, Key=entry["Key"])

    def _signed(self, operation: str, **parameters: str) -> str:
        return self._public.generate_presigned_url(
            operation, {"Bucket": self._name, **parameters}, LIFETIME_SECONDS
        )
