"""The servers that the gateway may call, with their keys and the models that are allowed on each."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from arena_core.errors import InputError
from arena_core.model import Model, first_mistake
from arena_core.resources.meta import HttpUrl
from model_gateway.names import Api

# A shorter one is a placeholder for a server that needs none, and hiding it would garble replies.
_SHORTEST_SECRET = 8


class Sdk(NamedTuple):
    """What an official SDK reads from its environment, and where it goes without."""

    key_variable: str
    url_variable: str
    url: str
    url_ending: str = ""
    headers_variable: str = ""


SDKS: dict[Api, Sdk] = {
    "anthropic": Sdk(
        "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "", "ANTHROPIC_CUSTOM_HEADERS"
    ),
    "openai": Sdk("OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1", "/v1"),
    "gemini": Sdk("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"),
}


class ProviderEntry(Model):
    model_config = ConfigDict(extra="forbid")

    api: Api
    url: HttpUrl | None = None
    key_variable: str | None = None
    models: Annotated[list[str], Field(min_length=1)]
    headers: dict[str, str] = {}
    fields: list[str] = []


@dataclass(frozen=True)
class Provider:
    name: str
    api: Api
    url: str = field(repr=False)
    key: str = field(repr=False)
    models: Sequence[str]
    """Names, or patterns with `*`."""
    extra_headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    extra_fields: Collection[str] = ()
    """Those of a request that its owner allows, beyond the API's own."""

    @property
    def headers(self) -> dict[str, str]:
        """All that it is sent. A bot's own could switch on features or choose accounts, so none pass."""
        name, value = {
            "anthropic": ("X-Api-Key", self.key),
            "openai": ("Authorization", f"Bearer {self.key}"),
            "gemini": ("X-Goog-Api-Key", self.key),
        }[self.api]
        version = {"Anthropic-Version": "2023-06-01"} if self.api == "anthropic" else {}
        ours = {"Content-Type": "application/json", **version, **({name: value} if self.key else {})}
        return ours | {name.title(): value for name, value in self.extra_headers.items()}

    @property
    def catalog_url(self) -> str:
        return (
            self.url + {"anthropic": "/v1/models", "openai": "/models", "gemini": "/v1beta/models"}[self.api]
        )

    def without_key(self, text: bytes) -> bytes:
        return text.replace(self.key.encode(), b"[key]") if len(self.key) >= _SHORTEST_SECRET else text


def provider_of(providers: Sequence[Provider], api: Api, model: str) -> Provider | None:
    """One that names the model outranks a pattern, and a longer pattern a shorter."""
    offers = [
        ((pattern == model, len(pattern)), provider)
        for provider in providers
        for pattern in provider.models
        if provider.api == api and fnmatchcase(model, pattern)
    ]
    return max(offers, key=lambda offer: offer[0])[1] if offers else None


def listed_providers(text: str, environment: Mapping[str, str]) -> list[Provider]:
    """From the JSON of ARENA_GATEWAY_PROVIDERS."""
    try:
        entries = TypeAdapter(dict[str, ProviderEntry]).validate_json(text)
    except ValidationError as error:
        message = f"ARENA_GATEWAY_PROVIDERS is not valid ({first_mistake(error)}). See docs/tasks/gateway.md."
        raise InputError("BadSetting", message) from None
    return [_provider(name, entry, environment) for name, entry in entries.items()]


def ambient_providers(models: Sequence[str], environment: Mapping[str, str]) -> list[Provider]:
    """Those that the official SDKs would call from this environment."""
    found = []
    for api, sdk in SDKS.items():
        if environment.get(sdk.key_variable):
            url = environment.get(sdk.url_variable) or None
            headers = _headers_in(environment.get(sdk.headers_variable, ""))
            try:
                entry = ProviderEntry(
                    api=api, url=url, key_variable=sdk.key_variable, models=list(models), headers=headers
                )
            except ValidationError:
                message = f"{sdk.url_variable} is not an http:// or https:// URL. Correct it, or unset it."
                raise InputError("BadSetting", message) from None
            found.append(_provider(api, entry, environment))
    return found


def _headers_in(text: str) -> dict[str, str]:
    """As the SDK reads them: a name, a colon and a value on each line."""
    lines = (line.partition(":") for line in text.splitlines())
    return {name.strip(): value.strip() for name, colon, value in lines if colon}


def _provider(name: str, entry: ProviderEntry, environment: Mapping[str, str]) -> Provider:
    key = environment.get(entry.key_variable, "").strip() if entry.key_variable else ""
    # Checked here, since an HTTP library would quote a bad header in its error.
    if entry.key_variable and not _is_header_value(key):
        raise InputError("NoKey", f"The provider {name} has no usable key. Put it in {entry.key_variable}.")
    for header, value in entry.headers.items():
        if not (re.fullmatch("[A-Za-z0-9_-]+", header) and _is_header_value(value)):
            message = f"The provider {name} has a header, {header!r}, that is empty or not plain ASCII."
            raise InputError("BadSetting", f"{message} Correct it.")
    url = (entry.url or SDKS[entry.api].url).rstrip("/")
    return Provider(name, entry.api, url, key, entry.models, entry.headers, entry.fields)


def _is_header_value(text: str) -> bool:
    return bool(text) and text.isascii() and text.isprintable() and text == text.strip()
