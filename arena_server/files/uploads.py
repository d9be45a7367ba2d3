"""Upload slots, from their URLs to the result that uses them up. A slot's row is its only lock."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac

from arena_core.units import readable_size
from arena_server.files.sending import PIECE_BYTES
from arena_server.files.signing import signed_url
from arena_server.files.storage import direct_bucket, opened
from arena_server.ladder.refusals import RefusedError
from arena_server.models import StoredFile, Upload, User
from arena_server.models.files import new_names, release
from arena_server.models.prepared import Prepared, delete, update
from arena_server.quota import MAX_FILE_BYTES

if TYPE_CHECKING:
    from arena_server.files.direct import DirectBucket, Uploaded


def url_of(slot: Upload, request: HttpRequest) -> str:
    if bucket := direct_bucket():
        return bucket.upload_url(_key(slot))
    return signed_url(request, "PUT", reverse("upload", args=[slot.pk]))


def fill(files: Mapping[int, StoredFile]) -> bool:
    """By the slots' ids. False if one has been used up or swept, and its file is then released."""
    with transaction.atomic():
        before = dict(_locked(ids=list(files)))
        for pk in before:
            update(Upload(pk=pk, file=files[pk]), "file")
        replaced = _files(ids=[pk for pk in before.values() if pk])
        release(*replaced, *(file for pk, file in files.items() if pk not in before))
    return len(before) == len(files)


def collect(ids: Collection[int], client: User) -> None:
    """Fill the client's slots with what it has put straight in the bucket. Call it with no lock held."""
    if not (bucket := direct_bucket()):
        return
    slots = Upload.objects.filter(pk__in=ids, client=client)
    found = {slot.pk: uploaded for slot in slots if (uploaded := bucket.uploaded(_key(slot)))}
    if not found:
        return
    # A signature cannot limit the size of what it lets in.
    if too_large := [each for each in found.values() if each.size_bytes > MAX_FILE_BYTES]:
        for uploaded in too_large:
            bucket.discard(uploaded.key)
        raise _too_large()
    with new_names(len(found)) as names:
        copies = {pk: _copy(bucket, found[pk], name) for pk, name in zip(found, names, strict=True)}
        files = {pk: file for pk, file in copies.items() if file}
        StoredFile.objects.bulk_create(files.values())
        fill(files)
    for pk in files:
        bucket.discard(found[pk].key)


@contextmanager
def using_up(ids: Collection[int]) -> Iterator[dict[int, StoredFile | None]]:
    """Each slot's file, for a block that refers to those that it wants. The rest go with the slots."""
    with transaction.atomic(savepoint=False):
        # Not joined to the lock's query, which after a wait would miss a file that had just come.
        held = dict(_locked(ids=list(ids)))
        files = {file.pk: file for file in _files(ids=[pk for pk in held.values() if pk])}
        yield {slot: files.get(file) for slot, file in held.items()}
        delete(Upload, held)
        release(*files.values())


def owners(ids: Collection[int]) -> dict[int, int]:
    """The id of each slot's client."""
    return dict(_clients(ids=list(ids)))


@Prepared
def _clients(*, ids: list[int]) -> QuerySet[Upload, tuple[int, int]]:
    return Upload.objects.filter(pk__in=ids).values_list("pk", "client")


@Prepared
def _locked(*, ids: list[int]) -> QuerySet[Upload, tuple[int, int]]:
    return Upload.objects.filter(pk__in=ids).order_by("pk").select_for_update().values_list("pk", "file")


@Prepared
def _files(*, ids: list[int]) -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(pk__in=ids)


def _key(slot: Upload) -> str:
    """With the time, since a database that is put back gives out the same numbers again."""
    return salted_hmac(__name__, f"{slot.pk} {slot.created.timestamp()}", algorithm="sha256").hexdigest()


def _copy(bucket: "DirectBucket", uploaded: "Uploaded", name: str) -> StoredFile | None:
    try:
        md5 = bucket.copy(uploaded, name)
    except FileNotFoundError:  # Another submission of the same slot has collected it.
        return None
    return StoredFile(content=name, md5=md5, size_bytes=uploaded.size_bytes) if md5 else _by_reading(name)


def _by_reading(name: str) -> StoredFile:
    file, md5 = StoredFile(content=name, size_bytes=0), hashlib.md5(usedforsecurity=False)
    with closing(opened(file)) as source:
        while piece := source.read(PIECE_BYTES):
            md5.update(piece)
            file.size_bytes += len(piece)
            if file.size_bytes > MAX_FILE_BYTES:
                raise _too_large()
    file.md5 = md5.hexdigest()
    return file


def _too_large() -> RefusedError:
    return RefusedError(f"File too large. Size should not exceed {readable_size(MAX_FILE_BYTES)}.")
