"""Who gets which mail, and what it says. An address that is not confirmed gets only its confirmation."""

from email.utils import parseaddr
from typing import Any

from allauth.account import app_settings
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.conf import settings
from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import reverse

from arena_server.accounts.models import Letter, TrialMailOptOut
from arena_server.accounts.passwords import link_lifetime, reset_link
from arena_server.models import BotVersion

Kind = Letter.Kind


def queue_confirmation(address: EmailAddress) -> None:
    Letter.objects.create(kind=Kind.CONFIRMATION, address=address)


def queue_password_resets(email: str) -> None:
    """One for each account that has the address."""
    _queue(Kind.PASSWORD_RESET, EmailAddress.objects.filter(email=email))


def queue_for_failed_trial(version: BotVersion, **_: Any) -> None:
    author = version.bot.owner_id
    if settings.OPTIONS.sends_mail and not TrialMailOptOut.objects.filter(user=author).exists():
        _queue(Kind.FAILED_TRIAL, EmailAddress.objects.filter(user=author), version)


def _queue(kind: Kind, addresses: QuerySet[EmailAddress], version: BotVersion | None = None) -> None:
    confirmed = addresses.filter(verified=True)
    Letter.objects.bulk_create(Letter(kind=kind, address=one, version=version) for one in confirmed)


def compose(letter: Letter) -> EmailMessage:
    """A template's first line is the subject."""
    options, user = settings.OPTIONS, letter.address.user
    context = {"arena": options.name, "user": user, "account": options.link(reverse("my-account"))}
    text = render_to_string(f"accounts/{letter.kind}.txt", context | _particulars(letter))
    subject, _, body = text.partition("\n")
    # The same at each try, so that a mailbox can tell a repeat.
    domain = parseaddr(options.mail_from)[1].partition("@")[2]
    headers = {
        "Message-ID": f"<{letter.pk}.{letter.created.timestamp()}@{domain}>",
        "Auto-Submitted": "auto-generated",
    }
    subject = " ".join(f"{options.name}: {subject}".split())
    return EmailMessage(subject, body.lstrip(), options.mail_from, [letter.address.email], headers=headers)


def _particulars(letter: Letter) -> dict[str, Any]:
    link = settings.OPTIONS.link
    if version := letter.version:
        return {"version": version, "link": link(reverse("my-bot", args=[version.bot_id]))}
    if letter.kind == Kind.PASSWORD_RESET:
        return {"link": reset_link(letter.address.user), "days": link_lifetime().days}
    path = reverse("confirm-address", args=[EmailConfirmationHMAC(letter.address).key])
    return {"link": link(path), "days": app_settings.EMAIL_CONFIRMATION_EXPIRE_DAYS}
