"""A conversation with tools, in each provider's API. The match gives the address and the token."""

import json
import os
from abc import ABC, abstractmethod
from contextlib import suppress
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

Json = dict[str, Any]

# Thinking counts, so a model that thinks at length needs more.
MAX_OUTPUT_TOKENS = 4096


class Tool(NamedTuple):
    name: str
    description: str
    schema: Json


class ToolCall(NamedTuple):
    id: str | None
    name: str
    arguments: object


class CallError(Exception):
    def __init__(self, message: str, status: int | None = None, wait_seconds: int = 0) -> None:
        super().__init__(message)
        self.status, self.wait_seconds = status, wait_seconds

    @property
    def is_final(self) -> bool:
        """No gateway, no budget, or no such model."""
        return self.status in (401, 402, 403, 404)


class CutShortError(Exception):
    """The reply reached MAX_OUTPUT_TOKENS. It is left out of the conversation, as its end is missing."""


class Chat(ABC):
    url_variable: str
    key_variable: str

    def __init__(self, model: str, prefix: str, tools: list[Tool], fields: Json) -> None:
        """The tools never change, since providers bind their caches and a model's thinking to them."""
        self.model, self.prefix, self.tools, self.fields = model, prefix, tools, fields
        self.messages: list[Json] = []

    def say(self, text: str) -> None:
        self.messages.append({"role": "user", "content": text})

    @abstractmethod
    def give(self, results: list[tuple[ToolCall, str]]) -> None:
        """Answer the calls of the last reply."""

    @abstractmethod
    def request(self, forced: str | None) -> tuple[str, Json]:
        """The path and the body."""

    @abstractmethod
    def hear(self, reply: Json) -> list[ToolCall]:
        """Add a reply to the conversation."""

    def ask(self, forced: str | None, seconds: float) -> list[ToolCall]:
        if self.url_variable not in os.environ:
            raise CallError("This game allows no models. See its limits.models.", 403)
        path, body = self.request(forced)
        # The gateway takes this header for every provider.
        headers = {
            "Authorization": f"Bearer {os.environ[self.key_variable]}",
            "Content-Type": "application/json",
        }
        url = os.environ[self.url_variable] + path
        request = Request(url, json.dumps(body | self.fields).encode(), headers)
        try:
            with urlopen(request, timeout=seconds) as reply:
                return self.hear(json.load(reply))
        except HTTPError as error:
            said = error.read(1000).decode(errors="replace")
            raise CallError(said, error.code, int(error.headers.get("Retry-After", 1))) from error
        except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
            raise CallError(repr(error)) from error


class Anthropic(Chat):
    url_variable, key_variable = "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"

    def give(self, results: list[tuple[ToolCall, str]]) -> None:
        blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in results]
        self.messages.append({"role": "user", "content": blocks})

    def request(self, forced: str | None) -> tuple[str, Json]:
        return "/v1/messages", {
            "model": self.model,
            "max_tokens": MAX_OUTPUT_TOKENS,
            "tools": [
                {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
                for tool in self.tools
            ],
            # The other two providers find a repeated prefix by themselves.
            "system": [{"type": "text", "text": self.prefix, "cache_control": {"type": "ephemeral"}}],
            "messages": self.messages,
            "tool_choice": {"type": "tool", "name": forced} if forced else {"type": "auto"},
        }

    def hear(self, reply: Json) -> list[ToolCall]:
        if reply.get("stop_reason") == "max_tokens":
            raise CutShortError
        if blocks := reply["content"]:
            self.messages.append({"role": "assistant", "content": blocks})
        return [
            ToolCall(each["id"], each["name"], each["input"]) for each in blocks if each["type"] == "tool_use"
        ]


class OpenAi(Chat):
    """Responses. OpenAI's reasoning models take tools nowhere else."""

    url_variable, key_variable = "OPENAI_BASE_URL", "OPENAI_API_KEY"

    def give(self, results: list[tuple[ToolCall, str]]) -> None:
        self.messages += [
            {"type": "function_call_output", "call_id": call.id, "output": text} for call, text in results
        ]

    def request(self, forced: str | None) -> tuple[str, Json]:
        return "/responses", {
            "model": self.model,
            "max_output_tokens": MAX_OUTPUT_TOKENS,
            # Left to itself it is strict, and would then demand every optional argument.
            "tools": [{"type": "function", "strict": False, **function} for function in self.functions()],
            "instructions": self.prefix,
            "input": self.messages,
            "tool_choice": self.choice(forced, {"name": forced}),
        }

    def hear(self, reply: Json) -> list[ToolCall]:
        if reply.get("status") == "incomplete":
            raise CutShortError
        self.messages += reply["output"]  # Whole, for the encrypted reasoning.
        calls = [item for item in reply["output"] if item["type"] == "function_call"]
        return [ToolCall(call["call_id"], call["name"], _parsed(call["arguments"])) for call in calls]

    def functions(self) -> list[Json]:
        return [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in self.tools
        ]

    def choice(self, forced: str | None, naming: Json) -> Json | str:
        if not forced:
            return "auto"
        # llama-server knows only the words, and takes an object for "auto".
        return "required" if len(self.tools) == 1 else {"type": "function", **naming}


class ChatCompletions(OpenAi):
    """For compatible servers that lack Responses."""

    def give(self, results: list[tuple[ToolCall, str]]) -> None:
        self.messages += [
            {"role": "tool", "tool_call_id": call.id, "content": text} for call, text in results
        ]

    def request(self, forced: str | None) -> tuple[str, Json]:
        return "/chat/completions", {
            "model": self.model,
            "max_completion_tokens": MAX_OUTPUT_TOKENS,
            "tools": [{"type": "function", "function": function} for function in self.functions()],
            "messages": [{"role": "system", "content": self.prefix}, *self.messages],
            "tool_choice": self.choice(forced, {"function": {"name": forced}}),
        }

    def hear(self, reply: Json) -> list[ToolCall]:
        choice = reply["choices"][0]
        if choice.get("finish_reason") == "length":
            raise CutShortError
        message = choice["message"]
        if said := {name: message[name] for name in ("content", "tool_calls") if message.get(name)}:
            self.messages.append({"role": "assistant", **said})
        return [
            ToolCall(call["id"], call["function"]["name"], _parsed(call["function"]["arguments"]))
            for call in said.get("tool_calls", ())
        ]


def _parsed(arguments: str) -> object:
    with suppress(ValueError):  # The model is then told that they are not an object.
        return json.loads(arguments)
    return None


class Gemini(Chat):
    url_variable, key_variable = "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"

    def say(self, text: str) -> None:
        self.messages.append({"role": "user", "parts": [{"text": text}]})

    def give(self, results: list[tuple[ToolCall, str]]) -> None:
        answers = [
            {"name": call.name, "response": {"result": text}} | ({"id": call.id} if call.id else {})
            for call, text in results
        ]
        self.messages.append({"role": "user", "parts": [{"functionResponse": answer} for answer in answers]})

    def request(self, forced: str | None) -> tuple[str, Json]:
        functions = [
            {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema}
            for tool in self.tools
        ]
        calling = {"mode": "ANY", "allowedFunctionNames": [forced]} if forced else {"mode": "AUTO"}
        return f"/v1beta/models/{self.model}:generateContent", {
            "generationConfig": {"maxOutputTokens": MAX_OUTPUT_TOKENS},
            "tools": [{"functionDeclarations": functions}],
            "systemInstruction": {"parts": [{"text": self.prefix}]},
            "contents": self.messages,
            "toolConfig": {"functionCallingConfig": calling},
        }

    def hear(self, reply: Json) -> list[ToolCall]:
        candidate = reply["candidates"][0]
        if candidate.get("finishReason") == "MAX_TOKENS":
            raise CutShortError
        if parts := candidate.get("content", {}).get("parts", []):
            self.messages.append({"role": "model", "parts": parts})  # Whole, for their thought signatures.
        calls = [part["functionCall"] for part in parts if "functionCall" in part]
        return [ToolCall(call.get("id"), call["name"], call.get("args", {})) for call in calls]


CHATS: dict[str, type[Chat]] = {"anthropic": Anthropic, "openai": OpenAi, "gemini": Gemini}
