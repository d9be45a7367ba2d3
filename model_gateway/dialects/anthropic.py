"""Anthropic's Messages API."""

import re

from arena_core.verdict import ModelUse
from model_gateway.dialects.dialect import (
    LEAST_OUTPUT_TOKENS,
    PROBE_TEXT,
    Dialect,
    Json,
    blocks,
    count,
    fixed,
    inner,
    only,
)

_FIELDS = (
    *("model", "messages", "system", "max_tokens", "stream", "stop_sequences", "temperature", "top_k"),
    *("top_p", "tools", "tool_choice", "thinking", "output_config", "cache_control", "metadata"),
    "service_tier",
)
_BLOCKS = ("text", "thinking", "redacted_thinking", "tool_use", "tool_result")


class Messages(Dialect):
    name = "messages"
    api = "anthropic"
    route = re.compile(r"/v\w+/messages")
    fields = _FIELDS

    def vet(self, body: Json) -> Json:
        body = only(body, _FIELDS)
        fixed(body, "service_tier", "auto", "standard_only")
        blocks(body.get("tools"), "tools", (None, "custom"))
        blocks(body.get("system"), "system", ("text",))
        for message in blocks(body.get("messages"), "messages", (None, "message")):
            for block in blocks(message.get("content"), "content", _BLOCKS):
                blocks(block.get("content"), "a tool's result", ("text",))
        return body

    def cap_output(self, body: Json, default_tokens: int) -> object:
        return body.setdefault("max_tokens", default_tokens)

    def path(self, asked: re.Match[str]) -> str:
        return "/v1/messages"

    def probe(self, model: str) -> tuple[str, Json]:
        messages = [{"role": "user", "content": PROBE_TEXT}]
        return "/v1/messages", {"model": model, "messages": messages, "max_tokens": LEAST_OUTPUT_TOKENS}

    def usage_in(self, message: Json) -> object:
        return message.get("usage") or inner(message, "message", "usage")

    def is_last(self, event: Json) -> bool:
        return event.get("type") == "message_stop"

    def use_of(self, usage: Json) -> ModelUse | None:
        if "input_tokens" not in usage:
            return None
        # Here alone, cached tokens come on top of the input's.
        read, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
        return ModelUse.of_call(
            input_tokens=count(usage, "input_tokens") + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            output_tokens=count(usage, "output_tokens"),
            thinking_tokens=count(usage, "output_tokens_details", "thinking_tokens"),
        )
