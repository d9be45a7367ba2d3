"""Signing up and in, passwords, tokens and the limits on them."""

import re
import subprocess
import sys

import pytest

from arena_core.errors import InputError
from arena_server.options import read_options

from tests.support.arena import zip_of
from tests.support.ladder import user
from tests.support.website import PASSWORD, text_of

# isort: split
from arena_server.accounts.passwords import reset_link
from arena_server.models import Token, User


def sign_up(visitor, name, password=PASSWORD, path="/signup/", **options):
    return visitor.submit(path, username=name, password1=password, password2=password, **options)


def sign_in(visitor, name, password=PASSWORD):
    return visitor.submit("/login/", username=name, password=password, follow=False)


def assert_limited(reply):
    assert reply.status_code == 429
    assert 0 < int(reply.headers["Retry-After"]) <= 3600


def test_an_author_signs_up_and_out_and_in_again(arena, visit):
    carol = visit()

    assert "Signed in as carol" in text_of(sign_up(carol, "carol"))
    assert "Sign in" in text_of(carol.submit("/logout/"))
    assert "correct username and password" in sign_in(carol, "carol", "a wrong one").text
    assert sign_in(carol, "carol").headers["Location"] == "/my/bots/"


def test_a_sign_up_that_is_refused_says_why(arena, visit, set_options):
    stranger = visit()

    assert "already exists" in sign_up(stranger, "ALICE").text
    assert "too common" in sign_up(stranger, "carol", "password").text
    assert "valid username" in sign_up(stranger, "<carol>").text
    set_options(sign_up=False)
    assert "Ask staff for an account" in sign_up(stranger, "carol").text
    assert "/signup/" not in stranger.get("/").text
    assert User.objects.count() == 2


def test_a_sign_up_leads_on_only_within_the_site(arena, visit):
    login_page = visit().get("/join/?code=CS-101", follow_redirects=True)
    [link] = re.findall(r'href="([^"]*)">Make an account', login_page.text)

    within = sign_up(visit(), "carol", path=link)
    outside = sign_up(visit(), "dave", path="/signup/?next=//127.0.0.1:1/", follow=False)

    assert 'name="code" value="CS-101"' in within.text
    assert outside.headers["Location"] == "/my/bots/"


def test_a_class_of_sixty_signs_up_from_one_address(arena, visit):
    students = visit()

    replies = [sign_up(students, f"student{number}", follow=False) for number in range(60)]

    assert {reply.status_code for reply in replies} == {302}
    assert User.objects.filter(username__startswith="student").count() == 60


def test_too_many_sign_ups_logins_codes_and_uploads_must_wait(arena, visit, set_options):
    set_options(sign_ups_an_hour=1, logins_an_hour=1, uploads_an_hour=1)
    arena.bot("A")
    stranger, alice, zip = visit(), visit("alice"), zip_of({"run.py": ""})
    attempts = [
        lambda: sign_up(stranger, "alice"),
        lambda: sign_in(stranger, "alice", "a guess"),
        lambda: alice.submit("/join/", code="GUESS"),
        lambda: alice.submit("/my/bots/new/", name="A", game="tiles", zip=zip),
    ]

    for attempt in attempts:
        assert attempt().status_code == 200
        assert_limited(attempt())
    assert sign_in(stranger, "bob", "a guess").status_code == 200


def test_a_reset_link_sets_a_password_once_and_ends_other_sessions(arena, visit):
    thief, link, alice = visit("alice"), reset_link(user("alice")), visit()

    form = alice.get(link, follow_redirects=True)
    done = alice.submit(form.url.path, new_password1=PASSWORD, new_password2=PASSWORD)

    assert "Signed in as alice" in text_of(done)
    assert "has been used" in visit().get(link, follow_redirects=True).text
    assert thief.get("/my/bots/").is_redirect
    changed = alice.submit(
        "/my/account/password/",
        old_password=PASSWORD,
        new_password1="another phrase",
        new_password2="another phrase",
    )
    assert "Your password is changed" in changed.text
    assert sign_in(visit(), "alice", "another phrase").is_redirect


def test_a_client_gets_no_link_and_cannot_sign_in(arena, client, visit):
    machine = user("client-1")
    machine.set_password(PASSWORD)
    machine.save()

    with pytest.raises(InputError, match="Give it a token"):
        reset_link(machine)
    assert not sign_in(visit(), "client-1").is_redirect


def test_a_token_is_shown_once_and_works_until_it_is_revoked(arena, visit):
    alice = visit("alice")

    made = alice.submit("/my/account/", name="laptop")
    [key] = re.findall(r"\b[0-9a-f]{40}\b", made.text)

    def status():
        return arena.http.get("/api/auth/", headers={"Authorization": f"Token {key}"}).status_code

    assert "no-store" in made.headers["Cache-Control"]
    assert key not in alice.get("/my/account/").text + str(list(Token.objects.values()))
    assert status() == 200
    assert "no longer works" in alice.submit(f"/my/account/tokens/{Token.objects.get().pk}/revoke/").text
    assert status() == 403


def test_with_nothing_configured_there_is_no_mail_and_no_provider(arena, visit):
    alice = visit("alice")

    assert "Ask staff for a reset link" in alice.read("/login/")
    assert not re.search(
        "Continue with|Mail|Sign in with", alice.read("/login/") + alice.read("/my/account/")
    )
    for path in (
        "/reset/",
        "/my/account/mail/",
        "/login/github/",
        "/my/account/connect/oidc/",
        "/signup/name/",
    ):
        assert alice.submit(path).status_code == 404


@pytest.mark.slow
def test_no_provider_is_loaded_with_the_pages():
    program = (
        "import sys; from arena_server.startup import set_up_django; set_up_django(); "
        "import arena_server.urls; print(*sys.modules)"
    )

    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert "arena_server.website.pages.providers" in loaded
    assert not {"arena_server.accounts.handshake", "requests", "jwt", "cryptography"} & set(loaded)


MAIL = {"URL": "https://arena.test", "MAIL_FROM": "Arena <arena@mail.test>", "SMTP_URL": "smtp://mail.test"}
OIDC = {"URL": "https://arena.test", "OIDC_CLIENT_ID": "arena", "OIDC_CLIENT_SECRET": "hush"}


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"SMTP_URL": "smtps://me:hush@mail.test"}, "Also set ARENA_SERVER_MAIL_FROM and ARENA_SERVER_URL"),
        ({"DISCORD_CLIENT_SECRET": "hush"}, "Also set ARENA_SERVER_DISCORD_CLIENT_ID"),
        ({"GITHUB_CLIENT_ID": "id", "GITHUB_CLIENT_SECRET": "hush"}, "Also set ARENA_SERVER_URL,"),
        (OIDC, "Also set ARENA_SERVER_OIDC_ISSUER,"),
        (OIDC | {"OIDC_ISSUER": "http://id.test"}, "OIDC_ISSUER is not an https:// address"),
        (MAIL | {"SMTP_URL": "smtp://me:hush@mail.test"}, "would send its password unencrypted"),
        (MAIL | {"SMTP_URL": "smtps://me:hush/more@mail.test"}, "percent-encode the password"),
        (MAIL | {"SMTP_URL": "smtps://me:hush"}, "SMTP_URL is not valid"),
        (MAIL | {"SMTP_URL": "mail.test:25"}, "SMTP_URL is not valid"),
        (MAIL | {"MAIL_FROM": "Arena"}, "MAIL_FROM is not a sender"),
        (MAIL | {"MAIL_FROM": "A\nBcc <arena@mail.test>"}, "MAIL_FROM is not a sender"),
    ],
)
def test_half_or_bad_settings_are_refused_and_no_secret_is_quoted(variables, advice, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(f"ARENA_SERVER_{name}", value)

    with pytest.raises(InputError, match=advice) as refusal:
        read_options()

    assert "hush" not in str(refusal.value)
    assert refusal.value.__context__ is None
