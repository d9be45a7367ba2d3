"""From what a bot has posted to a call that is safe to send, and the most that it can cost."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus

from aiohttp import web

from arena_core.units import readable_size
from model_gateway.dialects import DIALECTS
from model_gateway.dialects.dialect import LEAST_OUTPUT_TOKENS, Dialect, Json, inner
from model_gateway.names import MODEL_NAME, Api
from model_gateway.refusals import RefusalError, not_allowed

MAX_BODY_BYTES = 2**20
DEFAULT_OUTPUT_TOKENS = 8192
# No token is shorter than a byte. This is for what a provider adds, such as its instructions on tools.
OVERHEAD_TOKENS = 1024

FieldRule = Callable[[Api, str, str], bool]
"""Whether a call to this API and model may have this field, which the API itself lacks."""


@dataclass(frozen=True)
class Call:
    dialect: Dialect
    model: str
    path: str
    """After the provider's base URL."""
    body: bytes = field(repr=False)
    """Written anew, so that the provider cannot read it otherwise than we did."""
    most_tokens: int
    wants_usage: bool
    """Whether the bot itself asked for a chat stream's figures."""


async def body_of(request: web.BaseRequest) -> bytes:
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            message = f"A request may have {readable_size(MAX_BODY_BYTES)}. Send a shorter prompt."
            raise RefusalError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "TooLarge", message)
    return bytes(body)


def vetted(
    method: str, path: str, raw: bytes, tokens_left: int = 2**31, allows: FieldRule = lambda *_: False
) -> Call:
    """A call that does not cap its output gets a cap, within `tokens_left` if that can be."""
    for dialect in DIALECTS.values():
        if method == "POST" and (asked := dialect.route.fullmatch(path)):
            try:
                return _vetted(dialect, asked, raw, tokens_left, allows)
            except (ValueError, RecursionError):
                raise not_allowed("a body that is not plain JSON") from None
    raise RefusalError(
        HTTPStatus.NOT_FOUND,
        "NotAGenerationCall",
        "The gateway passes only messages, chat completions, responses and generateContent. Use one.",
    )


def _vetted(dialect: Dialect, asked: re.Match[str], raw: bytes, tokens_left: int, allows: FieldRule) -> Call:
    given = json.loads(raw)
    extras = _take_extras(dialect, given)
    body = dialect.vet(given) | extras
    model = asked.groupdict().get("model") or body.get("model")
    if not isinstance(model, str) or not re.fullmatch(MODEL_NAME, model):
        raise not_allowed("a call without a plain name for its model")
    for name in extras:
        if not allows(dialect.api, model, name):
            raise not_allowed(f"the field {name}")
    if not isinstance(body.get("stream", False), bool):
        raise not_allowed("this value of stream")
    input_tokens = len(_encoded(body)) + OVERHEAD_TOKENS
    room = max(LEAST_OUTPUT_TOKENS, min(DEFAULT_OUTPUT_TOKENS, tokens_left - input_tokens))
    output_tokens = dialect.cap_output(body, room)
    # To some servers, 0 and -1 mean no limit.
    if type(output_tokens) is not int or not 0 < output_tokens < 2**31:
        raise not_allowed("a cap on output that is not a positive whole number")
    wants_usage = bool(inner(given, "stream_options", "include_usage"))
    return Call(
        dialect, model, dialect.path(asked), _encoded(body), input_tokens + output_tokens, wants_usage
    )


def _take_extras(dialect: Dialect, body: object) -> Json:
    if dialect.fields is None or not isinstance(body, dict):
        return {}
    extras = {name: body.pop(name) for name in list(body) if name not in dialect.fields}
    return {name: value for name, value in extras.items() if value is not None}


def _encoded(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
