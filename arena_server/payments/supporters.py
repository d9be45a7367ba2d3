"""A user's tier from Patreon is that of the account which they have linked."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime

from allauth.socialaccount.models import SocialAccount

from arena_server.models import User, exclusively
from arena_server.payments.models import Patron

PROVIDER = "patreon"


def tier_named_in(titles: Iterable[str]) -> str:
    """The highest of ours that is a word in the title of one of Patreon's."""
    words = {word for title in titles for word in re.findall("[a-z]+", title.lower())}
    return User.Tier.highest(words & set(User.Tier.values))


def take(tiers: Mapping[str, str], read: datetime, *, is_everybody: bool = False) -> int:
    """By Patreon's ids of users, as of the time at which we asked. Gives how many changed."""
    with exclusively():
        known = Patron.objects.in_bulk(None if is_everybody else list(tiers))
        fresh = {
            who: tiers.get(who, User.Tier.FREE)
            for who in {*tiers, *known}
            if who not in known or known[who].read <= read
        }
        rows = [Patron(who, tier, read) for who, tier in fresh.items()]
        Patron.objects.bulk_create(
            rows, 500, update_conflicts=True, update_fields=["tier", "read"], unique_fields=["patreon_user"]
        )
        changed = [
            who for who, tier in fresh.items() if tier != getattr(known.get(who), "tier", User.Tier.FREE)
        ]
        for link in SocialAccount.objects.filter(provider=PROVIDER, uid__in=changed):
            follow_link(link)
    return len(changed)


def follow_link(instance: SocialAccount, **_signal: object) -> None:
    """After a link is made or removed, or its patron has changed."""
    if instance.provider != PROVIDER:
        return
    with exclusively():
        links = SocialAccount.objects.filter(provider=PROVIDER, user=instance.user_id)
        tiers = Patron.objects.filter(pk__in=links.values("uid")).values_list("tier", flat=True)
        User.objects.filter(pk=instance.user_id).update(patreon_tier=User.Tier.highest(tiers))
