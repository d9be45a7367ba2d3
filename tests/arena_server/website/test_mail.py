"""Addresses, password resets and failed trials, through a real SMTP server."""

import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from aiosmtpd.smtp import AuthResult
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from pydantic import SecretStr
from structlog.testing import capture_logs

from tests.support.accounts import link_in, running_smtp
from tests.support.api_server import certificate
from tests.support.arena import zip_of
from tests.support.ladder import plain_bots, user
from tests.support.waiting import eventually
from tests.support.website import PASSWORD, text_of

# isort: split
from allauth.account.models import EmailAddress

from arena_server.accounts import outbox, recent_sign_in
from arena_server.accounts.models import Letter
from arena_server.models import Bot, User
from arena_server.staff.competitions import add_competition

pytestmark = pytest.mark.slow

URL = "http://arena.test"
ALICE = "alice@mail.test"


@pytest.fixture(scope="module")
def smtp():
    with running_smtp() as running, pytest.MonkeyPatch.context() as patch:
        patch.setattr(outbox, "POLL_SECONDS", 0.05)
        yield running


@pytest.fixture(scope="module")
def server_variables(smtp):
    return {
        "ARENA_SERVER_URL": URL,
        "ARENA_SERVER_SMTP_URL": f"smtp://127.0.0.1:{smtp[1]}",
        "ARENA_SERVER_MAIL_FROM": "Arena <arena@mail.test>",
    }


@pytest.fixture
def mailbox(smtp, arena):
    smtp[0].empty()
    return smtp[0]


def delivered(mailbox):
    """All that has come since the last look, once nothing waits."""
    eventually(lambda: not Letter.objects.exists(), pause=0.02)
    mails, mailbox.mails = mailbox.mails, []
    return mails


def path_in(mail):
    assert link_in(mail).startswith(f"{URL}/")
    return link_in(mail).removeprefix(URL)


def give_address(name, email=ALICE, verified=True):
    EmailAddress.objects.create(user=user(name), email=email, verified=verified)


def addresses():
    return list(EmailAddress.objects.order_by("pk").values_list("email", "verified"))


def test_an_author_confirms_an_address_and_resets_their_password_by_it(mailbox, visit):
    alice, forgetful = visit("alice"), visit()

    assert "is not confirmed" in alice.submit("/my/account/mail/", email="Alice@Mail.test").text
    [confirmation] = delivered(mailbox)
    assert ALICE in alice.read(path_in(confirmation))
    assert addresses() == [(ALICE, False)]
    assert f"Your address is {ALICE}" in text_of(alice.submit(path_in(confirmation)))

    forgetful.submit("/reset/", email="ALICE@mail.test")
    [reset] = delivered(mailbox)
    form = forgetful.get(path_in(reset), follow_redirects=True)
    done = forgetful.submit(form.url.path, new_password1=PASSWORD, new_password2=PASSWORD)

    assert (reset["From"], reset["To"]) == ("Arena <arena@mail.test>", ALICE)
    assert "Signed in as alice" in text_of(done)
    assert "has been used" in visit().get(path_in(reset), follow_redirects=True).text


def test_a_link_goes_by_the_public_address_and_not_by_the_host_header(mailbox, visit):
    give_address("alice")
    stranger = visit()
    stranger.headers.update({"Host": "forged.test", "X-Forwarded-Host": "forged.test"})

    stranger.submit("/reset/", email=ALICE, follow=False)

    [reset] = delivered(mailbox)
    assert link_in(reset).startswith(f"{URL}/reset/")
    assert "forged" not in reset.as_string()


def test_no_answer_tells_who_has_an_address_and_only_a_confirmed_one_gets_a_reset(mailbox, client, visit):
    give_address("alice"), give_address("bob", "bob@mail.test", verified=False)
    give_address("client-1", "client@mail.test")
    User.objects.create(username="banned", is_active=False), give_address("banned", "banned@mail.test")
    names = ("alice", "bob", "client", "banned", "nobody")

    answers = {text_of(visit().submit("/reset/", email=f"{name}@mail.test")) for name in names}

    assert len(answers) == 1
    assert [mail["To"] for mail in delivered(mailbox)] == [ALICE]
    assert "Open the link" in visit("bob").submit("/my/account/mail/", email=ALICE).text
    assert len(delivered(mailbox)) == 1


def test_only_its_own_account_can_confirm_an_address(mailbox, visit):
    visit("bob").submit("/my/account/mail/", email=ALICE)
    [confirmation] = delivered(mailbox)

    assert "is for another account" in visit("alice").submit(path_in(confirmation)).text
    assert visit().submit(path_in(confirmation)).url.path == "/login/"
    assert "has expired" in visit("bob").submit(path_in(confirmation)[:-3] + "/").text
    assert addresses() == [(ALICE, False)]


def test_a_new_address_takes_over_once_it_is_confirmed_and_ends_the_old_ones_links(mailbox, visit):
    alice = visit("alice")
    give_address("alice")
    assert "your address already" in alice.submit("/my/account/mail/", email=ALICE).text
    visit().submit("/reset/", email=ALICE)
    [reset] = delivered(mailbox)
    alice.submit("/my/account/mail/", email="typo@mail.test")
    [mistaken] = delivered(mailbox)
    alice.submit("/my/account/mail/", email="new@mail.test")
    [confirmation] = delivered(mailbox)

    assert "has expired" in alice.submit(path_in(mistaken)).text
    assert addresses() == [(ALICE, True), ("new@mail.test", False)]
    alice.submit(path_in(confirmation))
    assert addresses() == [("new@mail.test", True)]
    assert "has been used" in visit().get(path_in(reset), follow_redirects=True).text
    assert "Add an address" in alice.submit("/my/account/mail/remove/").text
    assert (addresses(), user("alice").email) == ([], "")


def test_an_old_session_must_sign_in_again_to_change_the_address(mailbox, visit, monkeypatch):
    give_address("alice")
    monkeypatch.setattr(recent_sign_in, "RECENT_SECONDS", 0)

    for path in ("/my/account/mail/", "/my/account/mail/remove/"):
        assert "Sign in again first" in visit("alice").submit(path, email="thief@mail.test").text
    assert addresses() == [(ALICE, True)]


@pytest.mark.parametrize(
    "email", ["a@mail.test\nBcc: b@mail.test", "a@mail.test,b@mail.test", '"a,b"@mail.test']
)
def test_an_address_is_one_address(mailbox, visit, email):
    assert "Enter a" in visit("alice").submit("/my/account/mail/", email=email).text
    assert addresses() == []


def test_nobody_can_flood_a_mailbox_or_mail_many(mailbox, visit):
    bob = visit("bob")

    resets = [visit().submit("/reset/", email=" " * n + ALICE, follow=False).status_code for n in range(6)]
    asked = [
        bob.submit("/my/account/mail/", email=f"{n}@mail.test", follow=False).status_code for n in range(6)
    ]

    assert resets == asked == [302] * 5 + [429]
    delivered(mailbox)


@pytest.fixture
def fail_a_trial(mailbox, referee, visit):
    add_competition("Ladder", [*plain_bots("A"), *plain_bots("B", "bob")])

    def upload():
        bot = Bot.objects.get(name="A")
        zip = zip_of({"run.py": f"print({bot.versions.count()})"})
        visit("alice").submit(f"/my/bots/{bot.pk}/versions/", zip=zip)
        return referee.claim()

    def fail(trial=None):
        return referee.finish(trial or upload(), "InitializationError", "both")

    fail.upload = upload
    return fail


def test_an_author_hears_of_a_failed_trial_once_unless_they_have_turned_that_off(
    mailbox, fail_a_trial, referee, visit, set_options
):
    set_options(name="Café & Co\r\nBcc: b@mail.test")
    give_address("alice", verified=False), give_address("bob", "bob@mail.test")
    fail_a_trial()
    assert delivered(mailbox) == []

    EmailAddress.objects.update(verified=True)
    number = fail_a_trial().match_id
    [mail] = delivered(mailbox)
    assert mail["Subject"].strip() == "Café & Co Bcc: b@mail.test: version 3 of A failed its trial"
    assert f"Failed its trial (match {number}): It went wrong." in mail.get_content()
    assert "Manage A" in visit("alice").read(path_in(mail))

    referee.finish(fail_a_trial.upload(), "Tie")
    assert "trials is off" in visit("alice").submit("/my/account/mail/trials/", wanted="no").text
    fail_a_trial()
    assert delivered(mailbox) == []
    assert "trials is on" in visit("alice").submit("/my/account/mail/trials/", wanted="yes").text
    assert mailbox.recipients == [ALICE]


def test_a_result_that_is_undone_sends_nothing(mailbox, fail_a_trial):
    give_address("alice")
    trial = fail_a_trial.upload()

    with transaction.atomic():
        fail_a_trial(trial)
        assert Letter.objects.count() == 1
        transaction.set_rollback(True)

    assert delivered(mailbox) == []


def test_results_go_on_while_the_mail_server_hangs_and_its_letters_come_later(
    mailbox, fail_a_trial, set_options
):
    give_address("alice")
    working = settings.OPTIONS.smtp_url
    with socket.create_server(("127.0.0.1", 0)) as silent:
        set_options(smtp_url=SecretStr(f"smtp://127.0.0.1:{silent.getsockname()[1]}"))
        fail_a_trial()
        with silent.accept()[0]:
            fail_a_trial()
            assert list(Letter.objects.order_by("pk").values_list("tries", flat=True)) == [1, 0]
            set_options(smtp_url=working)
    eventually(lambda: Letter.objects.count() == 1)
    Letter.objects.update(due=timezone.now())

    assert sorted(mail["Subject"][:16] for mail in delivered(mailbox)) == [
        "Arena: version 2",
        "Arena: version 3",
    ]


@pytest.mark.parametrize(("refusal", "kept"), [("451 Later", 1), (f"550 No {ALICE} here", 0)])
def test_a_refusal_is_logged_and_only_a_passing_one_is_tried_again(mailbox, visit, refusal, kept):
    give_address("alice")
    mailbox.refusal = refusal

    with capture_logs() as logs:
        visit().submit("/reset/", email=ALICE)
        [line] = eventually(lambda: [line for line in logs if line["event"] == "mail failed"])

    assert line["cause"] == f"SMTPRecipientsRefused {refusal[:3]}"
    eventually(lambda: Letter.objects.count() == kept)
    mailbox.refusal = None
    Letter.objects.update(due=timezone.now())
    assert len(delivered(mailbox)) == kept


def test_replicas_send_each_letter_once_and_none_that_is_old(mailbox):
    give_address("alice")
    address, now = EmailAddress.objects.get(), timezone.now()
    Letter.objects.bulk_create(
        Letter(kind=Letter.Kind.PASSWORD_RESET, address=address, created=created)
        for created in [now] * 10 + [now - outbox.KEPT_FOR]
    )

    def replica(_):
        with closing(connection):
            outbox.send_what_is_due(threading.Event())

    with ThreadPoolExecutor(3) as replicas:
        list(replicas.map(replica, range(3)))

    ids = [mail["Message-ID"] for mail in delivered(mailbox)]
    assert len(ids) == len(set(ids)) == 10


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize("scheme", ["smtps", "smtp+starttls"])
def test_a_password_goes_only_to_a_server_whose_certificate_is_trusted(
    mailbox, visit, set_options, scheme, tmp_path, monkeypatch
):
    files = certificate(tmp_path, "mail", "subjectAltName=IP:127.0.0.1")
    tls, logins = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    tls.load_cert_chain(*files)
    options = {"ssl_context": tls, "auth_require_tls": False} if scheme == "smtps" else {"tls_context": tls}
    give_address("alice")

    def authenticator(server, session, envelope, mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    with running_smtp(authenticator=authenticator, **options) as (secure, port), capture_logs() as logs:
        set_options(smtp_url=SecretStr(f"{scheme}://me%40club:p%2Fss@127.0.0.1:{port}"))
        visit().submit("/reset/", email=ALICE)
        eventually(lambda: "SSLCertVerificationError" in str(logs))
        assert logins == []
        monkeypatch.setenv("SSL_CERT_FILE", str(files[0]))
        Letter.objects.update(due=timezone.now())

        assert len(delivered(secure)) == 1
    assert logins == [(b"me@club", b"p/ss")]
