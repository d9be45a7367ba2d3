"""Hands letters to the mail server, from a thread of its own, so that no request or result waits for that."""

import smtplib
import threading
from datetime import timedelta

import structlog
from django.conf import settings
from django.core.mail.backends.smtp import EmailBackend
from django.utils import timezone

from arena_server.accounts.letters import compose
from arena_server.accounts.models import Letter

log = structlog.get_logger()

POLL_SECONDS = 1
ANSWER_SECONDS = 10
# Longer than one try takes, or another replica would send the letter too.
FIRST_PAUSE = timedelta(minutes=2)
# It also keeps an old backup from sending its letters again.
KEPT_FOR = timedelta(days=1)


def send_what_is_due(stop: threading.Event) -> None:
    if (old := Letter.objects.filter(created__lte=timezone.now() - KEPT_FOR)).exists():
        old.delete()
    due = Letter.objects.filter(due__lte=timezone.now()).select_related("address__user", "version__bot")
    for letter in due.order_by("pk")[:20]:
        if stop.is_set():
            return
        if not letter.address.user.may_sign_in or (_claim(letter) and _is_done_after_a_try(letter)):
            letter.delete()


def _claim(letter: Letter) -> bool:
    """Of several replicas, one gets it. Should that die, the letter is due again later."""
    later = timezone.now() + FIRST_PAUSE * 2**letter.tries
    untaken = Letter.objects.filter(pk=letter.pk, tries=letter.tries)
    return bool(untaken.update(tries=letter.tries + 1, due=later))


def _is_done_after_a_try(letter: Letter) -> bool:
    server = settings.OPTIONS.mail_server
    backend = EmailBackend(
        server.host,
        server.port,
        server.user,
        server.password,
        use_tls=server.scheme == "smtp+starttls",
        use_ssl=server.scheme == "smtps",
        timeout=ANSWER_SECONDS,
    )
    try:
        backend.open()
        backend.send_messages([compose(letter)])
    except (OSError, ValueError) as error:
        code = _reply_code(error)
        # A server's own words may quote the address or the login.
        cause = f"{type(error).__name__} {code or getattr(error, 'strerror', None) or ''}".strip()
        log.warning("mail failed", kind=letter.kind, user=letter.address.user.username, cause=cause)
        return isinstance(error, smtplib.SMTPRecipientsRefused) and code >= 500
    finally:
        backend.fail_silently = True  # A letter that the server has taken is sent, however it hangs up.
        backend.close()
    return True


def _reply_code(error: Exception) -> int:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return max(code for code, _ in error.recipients.values())
    return error.smtp_code if isinstance(error, smtplib.SMTPResponseException) else 0
