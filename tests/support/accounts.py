"""A real SMTP server and a real OpenID Connect provider, on loopback."""

import email
import email.policy
import re
from contextlib import contextmanager

import httpx
from aiosmtpd.controller import Controller
from oidc_provider_mock import run_server_in_thread
from pydantic import SecretStr

from tests.support.command_line import free_port


class Mailbox:
    """It keeps all that it is sent, or answers each recipient with `refusal`."""

    def __init__(self):
        self.empty()

    def empty(self):
        self.mails, self.recipients, self.refusal = [], [], None

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if not self.refusal:
            envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients += envelope.rcpt_tos
        return "250 OK"


@contextmanager
def running_smtp(**options):
    """Gives a mailbox, and its port."""
    controller = Controller(Mailbox(), "127.0.0.1", free_port(), server_hostname="mail.test", **options)
    controller.start()
    try:
        yield controller.handler, controller.port
    finally:
        controller.stop()


def link_in(mail):
    return re.search(r"^https?://\S+", mail.get_content(), re.M)[0]


class IdentityProvider:
    """It knows one client, and checks that one's secret and its callback."""

    def __init__(self, http, arena_url):
        self.http, arena_url = http, str(arena_url).rstrip("/")
        wish = {
            "redirect_uris": [f"{arena_url}/login/oidc/callback/"],
            "token_endpoint_auth_method": "client_secret_post",
        }
        client = http.post("/oauth2/clients", json=wish).raise_for_status().json()
        self.options = {
            "url": arena_url,
            "oidc_name": "Campus",
            "oidc_issuer": str(http.base_url),
            "oidc_client_id": client["client_id"],
            "oidc_client_secret": SecretStr(client["client_secret"]),
        }

    def add(self, subject, **claims):
        self.http.put(f"/users/{subject}", json=claims).raise_for_status()

    def answer(self, leaving, **form):
        """Fill in its form, which our page leads to. Gives the URL of our callback."""
        url = leaving.headers["Refresh"].removeprefix("0; url=")
        assert url.startswith(str(self.http.base_url))
        return self.http.post(url, data=form).headers["Location"]


@contextmanager
def running_identity_provider(arena_url):
    with (
        run_server_in_thread(require_client_registration=True) as server,
        httpx.Client(base_url=f"http://127.0.0.1:{server.server_port}", trust_env=False) as http,
    ):
        yield IdentityProvider(http, arena_url)
