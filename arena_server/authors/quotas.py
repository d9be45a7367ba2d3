"""What an author may have, and how much of it they have used."""

from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from arena_server.models import Entry, User
from arena_server.quota import Quota

REQUEST_PERIOD = timedelta(days=30)


@dataclass(frozen=True)
class Allowance:
    used: int
    limit: int

    @property
    def left(self) -> int:
        return max(self.limit - self.used, 0)


@dataclass(frozen=True)
class Allowances:
    bots: Allowance
    entries: Allowance
    requests: Allowance
    """In the last 30 days."""
    file_bytes: int


def quota_of(author: User) -> Quota:
    """That of their tier, with what staff have granted on top."""
    quota: Quota = settings.QUOTA.raised_to(author.tier_in_effect)
    return replace(
        quota, entries=quota.entries + author.extra_entries, requests=quota.requests + author.extra_requests
    )


def allowances_of(author: User) -> Allowances:
    quota = quota_of(author)
    entries = Entry.objects.filter(bot__owner=author, is_active=True, is_baseline=False)
    requests = author.requested_matches.filter(is_charged=True, created__gte=timezone.now() - REQUEST_PERIOD)
    return Allowances(
        bots=Allowance(author.bots.without_people().count(), quota.bots),
        entries=Allowance(entries.count(), quota.entries),
        requests=Allowance(requests.count(), quota.requests),
        file_bytes=quota.file_bytes,
    )
