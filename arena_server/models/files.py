"""Files are written before any row names them and never change, so a transaction only moves references.

Bytes are on their way in before that transaction, and on their way out after it. For as long as they are,
a `LooseFile` names them, so that what a killed process leaves behind can be found.
"""

import hashlib
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, models, transaction

from arena_core.units import readable_size
from arena_server.models.prepared import Prepared, delete, insert
from arena_server.models.statements import run
from arena_server.models.users import User


class StoredFile(models.Model):
    """Every reference to one must be a foreign key: that is how `release` knows that it is still wanted."""

    content = models.FileField()
    md5 = models.CharField(max_length=32)
    size_bytes = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"{self.md5} ({readable_size(self.size_bytes)})"

    @classmethod
    @contextmanager
    def storing(cls, source: IO[bytes]) -> Iterator["StoredFile"]:
        """Store the stream for a block that commits a reference to it. If the block fails, it is deleted."""
        with new_names(1) as [name]:
            measured = _Measured(source)
            default_storage.save(name, File(measured))  # type: ignore[arg-type]
            yield insert(cls(content=name, md5=measured.md5.hexdigest(), size_bytes=measured.size_bytes))


class LooseFile(models.Model):
    """A name in the storage whose bytes may be wanted by nothing."""

    name = models.CharField(max_length=100, primary_key=True)
    created = models.DateTimeField(auto_now_add=True)


class Upload(models.Model):
    """A slot that a client fills with a file, and then names in a result."""

    client = models.ForeignKey(User, models.PROTECT, related_name="+")
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)


@contextmanager
def new_names(count: int) -> Iterator[list[str]]:
    """Where a block may put bytes to which it then commits references."""
    names = [f"{key[:2]}/{key}" for key in (uuid.uuid4().hex for _ in range(count))]
    for name in names:
        insert(LooseFile(name=name))
    try:
        yield names
    except BaseException:
        if not connection.needs_rollback:  # Such a transaction takes no more queries.
            settle(names)
        raise
    delete(LooseFile, names)


def settle(names: Collection[str]) -> None:
    """Delete what is stored under those loose names, unless a row refers to it."""
    # No index has the names, but only failures lead here.
    files = list(StoredFile.objects.filter(content__in=names))
    named = {file.content.name for file in files}
    with transaction.atomic():
        LooseFile.objects.filter(name__in=named).delete()
        release(*files)
    _delete_bytes(set(names) - named)


def release(*files: StoredFile | None) -> None:
    """Delete those of the files that no row refers to. Their bytes go only once that is committed."""
    if not (ids := [file.pk for file in files if file]):
        return
    with transaction.atomic(savepoint=False):
        # Of two that each drop a reference, the second waits here, and then sees that both are gone.
        names = dict(_locked_names(ids=ids))
        found = run(f"SELECT id FROM {_TABLE} WHERE {_among(ids)} AND {_is_unwanted()}", ids)
        if unwanted := [pk for (pk,) in found]:
            delete(StoredFile, unwanted)
            loose = [names[pk] for pk in unwanted]
            LooseFile.objects.bulk_create((LooseFile(name=name) for name in loose), ignore_conflicts=True)
            # A storage that fails must not make a committed result look as if it had failed too.
            transaction.on_commit(lambda: _delete_bytes(loose), robust=True)


@Prepared
def _locked_names(*, ids: list[int]) -> models.QuerySet[StoredFile, tuple[int, str]]:
    rows = StoredFile.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)
    return rows.values_list("pk", "content")


_TABLE = StoredFile._meta.db_table


def _among(ids: Collection[int]) -> str:
    return f"id IN ({', '.join(['%s'] * len(ids))})"


@cache
def _is_unwanted() -> str:
    """As SQL. Django's own deletion would make a query for each kind of reference, in every result."""
    references = [
        each.field
        for each in StoredFile._meta.get_fields(include_hidden=True)
        if isinstance(each, models.ManyToOneRel)
    ]
    return " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM {field.model._meta.db_table} WHERE {field.column} = {_TABLE}.id)"
        for field in references
    )


def _delete_bytes(names: Collection[str]) -> None:
    for name in names:
        default_storage.delete(name)
    delete(LooseFile, names)


class _Measured:
    """Hashes a stream as it is stored, which spares reading it back."""

    def __init__(self, source: IO[bytes]) -> None:
        with suppress(AttributeError, OSError):  # A request's body cannot seek.
            source.seek(0)
        self._source = source
        self.md5 = hashlib.md5(usedforsecurity=False)
        self.size_bytes = 0

    def read(self, count: int) -> bytes:
        piece = self._source.read(count)
        self.md5.update(piece)
        self.size_bytes += len(piece)
        return piece
