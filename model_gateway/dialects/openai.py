"""OpenAI's Chat Completions and Responses APIs."""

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
from model_gateway.refusals import not_allowed

_SHARED_FIELDS = (
    *("model", "stream", "stream_options", "temperature", "top_p", "tools", "tool_choice", "store", "user"),
    *("parallel_tool_calls", "metadata", "safety_identifier", "service_tier", "prompt_cache_key"),
    *("prompt_cache_retention", "prompt_cache_options"),
)
_CHAT_FIELDS = (
    *_SHARED_FIELDS,
    *("messages", "max_tokens", "max_completion_tokens", "n", "stop", "seed", "frequency_penalty"),
    *("presence_penalty", "logit_bias", "response_format", "reasoning_effort", "verbosity", "modalities"),
)
_RESPONSES_FIELDS = (
    *_SHARED_FIELDS,
    *("input", "instructions", "max_output_tokens", "reasoning", "text", "truncation", "include"),
    "background",
)
_ITEMS = (
    *(None, "message", "reasoning", "function_call", "function_call_output"),
    *("custom_tool_call", "custom_tool_call_output"),
)
_TEXTS = ("input_text", "output_text", "reasoning_text", "refusal")


class Chat(Dialect):
    name = "chat"
    api = "openai"
    route = re.compile(r"(/v\w+)?/chat/completions")
    fields = _CHAT_FIELDS

    def vet(self, body: Json) -> Json:
        body = _vet_shared(only(body, _CHAT_FIELDS))
        fixed(body, "n", 1)
        fixed(body, "modalities", ["text"])
        if "max_tokens" in body and "max_completion_tokens" in body:
            raise not_allowed("both max_tokens and max_completion_tokens")
        for message in blocks(body.get("messages"), "messages", (None,)):
            blocks(message.get("content"), "content", ("text", "refusal"))
        if body.get("stream"):  # Without this, a stream has no figures.
            body["stream_options"] = {"include_usage": True}
        return body

    def cap_output(self, body: Json, default_tokens: int) -> object:
        return body.setdefault(
            "max_tokens" if "max_tokens" in body else "max_completion_tokens", default_tokens
        )

    def path(self, asked: re.Match[str]) -> str:
        return "/chat/completions"

    def probe(self, model: str) -> tuple[str, Json]:
        body = {"model": model, "messages": [{"role": "user", "content": PROBE_TEXT}]}
        return "/v1/chat/completions", {**body, "max_completion_tokens": LEAST_OUTPUT_TOKENS}

    def usage_in(self, message: Json) -> object:
        return message.get("usage")

    def is_last(self, event: Json) -> bool:
        # Some servers put the figures on the last choice, and some put running ones on every chunk.
        choices = event.get("choices")
        is_writing = isinstance(choices, list) and any(not inner(each, "finish_reason") for each in choices)
        return bool(event.get("usage")) and not is_writing

    def use_of(self, usage: Json) -> ModelUse | None:
        return _use_of(usage, "prompt_tokens", "completion_tokens")


class Responses(Dialect):
    name = "responses"
    api = "openai"
    route = re.compile(r"(/v\w+)?/responses")
    fields = _RESPONSES_FIELDS

    def vet(self, body: Json) -> Json:
        body = _vet_shared(only(body, _RESPONSES_FIELDS))
        fixed(body, "background", False)
        fixed(body, "include", [], ["reasoning.encrypted_content"])
        if not isinstance(body.get("instructions", ""), str):
            raise not_allowed("instructions that are not text")
        for item in blocks(body.get("input"), "input", _ITEMS):
            if item.get("type") is None and not item.get("role"):
                raise not_allowed("a reference to a stored item")
            for part in ("content", "output"):
                blocks(item.get(part), part, _TEXTS)
        # Stored by default, and then open to whoever else calls with the same key.
        return {**body, "store": False}

    def cap_output(self, body: Json, default_tokens: int) -> object:
        return body.setdefault("max_output_tokens", default_tokens)

    def path(self, asked: re.Match[str]) -> str:
        return "/responses"

    def probe(self, model: str) -> tuple[str, Json]:
        return "/v1/responses", {
            "model": model,
            "input": PROBE_TEXT,
            "max_output_tokens": LEAST_OUTPUT_TOKENS,
        }

    def usage_in(self, message: Json) -> object:
        return message.get("usage") or inner(message, "response", "usage")

    def is_last(self, event: Json) -> bool:
        return event.get("type") in ("response.completed", "response.incomplete")

    def use_of(self, usage: Json) -> ModelUse | None:
        return _use_of(usage, "input_tokens", "output_tokens")


def _vet_shared(body: Json) -> Json:
    fixed(body, "store", False)
    fixed(body, "service_tier", "auto", "default")
    only(body.get("prompt_cache_options", {}), ("mode", "ttl"), "prompt_cache_options")
    blocks(body.get("tools"), "tools", ("function", "custom"))
    for choice in blocks(body.get("tool_choice"), "tool_choice", ("function", "custom", "allowed_tools")):
        blocks(choice.get("tools"), "tool_choice", ("function", "custom"))
    return body


def _use_of(usage: Json, given: str, made: str) -> ModelUse | None:
    if given not in usage:
        return None
    return ModelUse.of_call(
        input_tokens=count(usage, given),
        cache_read_tokens=count(usage, f"{given}_details", "cached_tokens"),
        cache_write_tokens=count(usage, f"{given}_details", "cache_write_tokens"),
        # Some other servers count thinking in the total alone.
        output_tokens=max(count(usage, made), count(usage, "total_tokens") - count(usage, given)),
        thinking_tokens=count(usage, f"{made}_details", "reasoning_tokens"),
    )
