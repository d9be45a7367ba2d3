"""An arena with something in every corner, and all that it holds."""

import hashlib

import httpx
from django.apps import apps
from django.db import connection

from arena_server.embedded import running_arena

from tests.support.arena import Arena, manage, write_game, zip_of

from allauth.account.models import EmailAddress  # isort: skip
from allauth.socialaccount.models import SocialAccount  # isort: skip
from arena_server.accounts.letters import queue_confirmation  # isort: skip
from arena_server.accounts.models import TrialMailOptOut  # isort: skip
from arena_server.credits.staff import grant_credits, set_stakes  # isort: skip
from arena_server.files.storage import opened  # isort: skip
from arena_server.models import StoredFile  # isort: skip


def fill(arena):
    alice = manage.add_user("alice")
    queue_confirmation(EmailAddress.objects.create(user=alice, email="alice@mail.test"))
    SocialAccount.objects.create(user=alice, provider="github", uid="7", extra_data={"username": "é"})
    TrialMailOptOut.objects.create(user=alice)
    manage.add_round_robin("Cup", [*arena.bots(["A", "B"]), arena.bot("C", data=zip_of({"old": ""})).name])
    grant_credits(500, ["alice"]), set_stakes("Cup", prize_pool=100)
    client = arena.client()
    for _ in range(2):
        client.finish(client.claim(), bot1Log=b"log", bot1Data=b"new", bot2Data=b"new", bot1Tags=["é"])
    return client.token


def contents():
    rows = {
        model._meta.label: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label != "hosting.SharedSecret"  # Only an arena on PostgreSQL has one.
    }
    for file in StoredFile.objects.all():
        source = opened(file)
        assert hashlib.md5(source.read()).hexdigest() == file.md5
        source.close()
    connection.close()
    return rows


def filled_arena(folder):
    """Gives a client's token."""
    with running_arena(folder / "arena") as url, httpx.Client(base_url=url, trust_env=False) as http:
        token = fill(Arena(http, folder / "arena", folder, write_game(folder / "game")))
        connection.close()
    return token
