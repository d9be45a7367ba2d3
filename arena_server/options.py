"""What whoever runs the arena may set."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import AfterValidator, Field, NonNegativeInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from arena_core.errors import InputError
from arena_core.images import Registries
from arena_core.resources.meta import HttpUrl
from arena_core.units import Duration, Size, byte_count, seconds
from arena_server.accounts.services import MailServer, Provider, check_issuer, check_sender
from arena_server.quota import Quota

PREFIX = "ARENA_SERVER_"
_FORMS = {
    "match_timeout": "a duration. Write it like 90s, 45m or 1h30m",
    "lease": "a duration of a second or more. Write it like 90s or 3m",
    "max_bot_zip": "a size. Write it like 50Mi or 1Gi",
    "url": "an address. Write it like https://arena.example",
    "bucket_url": "an address. Write it like https://s3.example",
    "sign_up": "true or false",
    "polar_sandbox": "true or false",
}
# Each is all or nothing, and needs the public address too: links must not follow a request's Host header.
_SERVICES = (
    ("smtp_url", "mail_from"),
    ("github_client_id", "github_client_secret"),
    ("discord_client_id", "discord_client_secret"),
    ("oidc_issuer", "oidc_client_id", "oidc_client_secret"),
    ("polar_token", "polar_webhook_secret"),
    (
        *("patreon_client_id", "patreon_client_secret", "patreon_campaign"),
        *("patreon_refresh_token", "patreon_webhook_secret"),
    ),
)


def _at_least_a_second(duration: str) -> str:
    if seconds(duration) < 1:
        raise ValueError
    return duration


class Options(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("arena-operator") / "server")
    """Holds the database, the files and the secret key."""
    database_url: SecretStr | None = None
    """PostgreSQL, in place of a SQLite file in that folder."""
    bucket: str | None = None
    """An S3 bucket, in place of the files in that folder."""
    bucket_prefix: str = ""
    bucket_url: HttpUrl | None = None
    """Where the public finds the bucket's server. With it, files go straight there and back."""
    url: HttpUrl | None = None
    """Where the public finds it. Behind HTTPS, sign-ins need this."""
    proxies: str | None = None
    """The addresses or networks whose X-Forwarded-* headers are believed. By default, this machine."""
    name: str = "Arena"
    sign_up: bool = True
    logins_an_hour: NonNegativeInt = 30
    sign_ups_an_hour: NonNegativeInt = 120
    uploads_an_hour: NonNegativeInt = 120
    match_timeout: Duration = "1h"
    """How long after its claim a match is cancelled, if its client is one that does not renew."""
    lease: Annotated[Duration, AfterValidator(_at_least_a_second)] = "3m"
    """How long a claim lasts without a renewal."""
    max_bot_zip: Size = str(Quota.file_bytes)
    max_bots: NonNegativeInt = Quota.bots
    max_entries: NonNegativeInt = Quota.entries
    max_requests: NonNegativeInt = Quota.requests
    max_rooms: NonNegativeInt = Quota.rooms
    bot_registries: str = ""
    """Where the bots that are images may come from. With none, no such bot is taken."""
    smtp_url: SecretStr = SecretStr("")
    mail_from: str = ""
    github_client_id: str = ""
    github_client_secret: SecretStr = SecretStr("")
    discord_client_id: str = ""
    discord_client_secret: SecretStr = SecretStr("")
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")
    oidc_name: str = "single sign-on"
    """On its button, after "Continue with"."""
    polar_token: SecretStr = SecretStr("")
    polar_webhook_secret: SecretStr = SecretStr("")
    polar_sandbox: bool = False
    patreon_client_id: str = ""
    patreon_client_secret: SecretStr = SecretStr("")
    patreon_campaign: Annotated[str, AfterValidator(str.strip)] = ""
    patreon_refresh_token: SecretStr = SecretStr("")
    patreon_webhook_secret: SecretStr = SecretStr("")

    def secret(self, name: str) -> str:
        return _revealed(getattr(self, name))

    def link(self, path: str) -> str:
        """At the public address."""
        return (self.url or "").rstrip("/") + path

    @property
    def sends_mail(self) -> bool:
        return bool(self.smtp_url)

    @property
    def mail_server(self) -> MailServer:
        return MailServer.parse(_revealed(self.smtp_url), f"{PREFIX}SMTP_URL")

    @property
    def providers(self) -> dict[str, Provider]:
        """Those that are configured, by their slugs."""
        issuer = self.oidc_issuer.strip().rstrip("/")
        known = (
            ("github", "GitHub", self.github_client_id, self.github_client_secret, ""),
            ("discord", "Discord", self.discord_client_id, self.discord_client_secret, ""),
            ("oidc", self.oidc_name, self.oidc_client_id, self.oidc_client_secret, issuer),
            ("patreon", "Patreon", self.patreon_client_id, self.patreon_client_secret, ""),
        )
        return {
            slug: Provider(slug, name, client_id.strip(), _revealed(secret), issuer)
            for slug, name, client_id, secret, issuer in known
            if client_id
        }

    @property
    def registries(self) -> Registries:
        return Registries.parse(self.bot_registries, f"{PREFIX}BOT_REGISTRIES")

    @property
    def quota(self) -> Quota:
        return Quota(
            byte_count(self.max_bot_zip), self.max_bots, self.max_entries, self.max_requests, self.max_rooms
        )


def read_options(folder: Path | None = None) -> Options:
    try:
        options = Options(dir=folder) if folder else Options()
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        form = _FORMS.get(name, "a count. Give a whole number, 0 or more")
        raise InputError("BadSettings", f"{PREFIX}{name.upper()} is not {form}.") from error
    _check_services(options)
    return options


def _check_services(options: Options) -> None:
    for names in _SERVICES:
        given = [name for name in names if _is_set(getattr(options, name))]
        missing = [
            f"{PREFIX}{name.upper()}" for name in (*names, "url") if not _is_set(getattr(options, name))
        ]
        if given and missing:
            advice = f"Also set {' and '.join(missing)}, or unset it."
            raise InputError("BadSettings", f"{PREFIX}{given[0].upper()} is not enough by itself. {advice}")
    if options.polar_token and not find_spec("polar"):
        raise InputError(
            "NoPolar", "Selling credits needs Polar's SDK. Install this project's extra `payments`."
        )
    if options.sends_mail and options.mail_server:
        check_sender(options.mail_from, f"{PREFIX}MAIL_FROM")
    if provider := options.providers.get("oidc"):
        check_issuer(provider.issuer, f"{PREFIX}OIDC_ISSUER")


def _is_set(value: SecretStr | str | None) -> bool:
    """A blank secret would let anybody sign a webhook."""
    return bool(_revealed(value) if isinstance(value, SecretStr) else value)


def _revealed(secret: SecretStr) -> str:
    return secret.get_secret_value().strip()  # One that was read from a file often ends in a newline.
