"""Removes what no result has named, and what a killed process has left in the storage."""

from datetime import datetime, timedelta

from django.utils import timezone

from arena_server.files import uploads
from arena_server.files.storage import direct_bucket
from arena_server.models import Upload
from arena_server.models.files import LooseFile, settle

EVERY_SECONDS = 600
SPARED = timedelta(days=1)
"""Far longer than a signed URL lasts, or than any file takes to store."""
AT_ONCE = 100


def sweep(now: datetime | None = None) -> None:
    """Any number of replicas may do so at once."""
    before = (now or timezone.now()) - SPARED
    slots = Upload.objects.filter(created__lt=before).values_list("pk", flat=True)
    while ids := list(slots[:AT_ONCE]):
        with uploads.using_up(ids):
            pass  # Nothing wants their files.
    loose = LooseFile.objects.filter(created__lt=before).values_list("name", flat=True)
    while names := list(loose[:AT_ONCE]):
        settle(names)
    if bucket := direct_bucket():
        bucket.discard_uploads(before)
