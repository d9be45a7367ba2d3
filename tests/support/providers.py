"""A mock of all three model providers, on loopback. It needs only Python, so that a pod can run it too."""

import json
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "the-key-of-the-mock-provider"
TEXT = "Good move."
# Every reply reports these, each in its provider's own way.
INPUT, CACHED, OUTPUT, THINKING = 100, 30, 20, 5


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def is_probe(self):
        return not self.body or "Say OK." in json.dumps(self.body)


@dataclass
class Reply:
    status: int = 200
    calls: list = field(default_factory=list)
    """The names and arguments of tools to call. With none, it says TEXT."""
    is_cut: bool = False
    """A stream then ends after its first event."""
    is_too_long: bool = False
    """It has reached its limit of output."""
    message: str = f"It is {KEY}."
    """Of an error."""


class MockProvider(ThreadingHTTPServer):
    """Set `script` to a function from a Request to a Reply."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.script = preferring_the_longer

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def environment(self):
        return environment_for(self.url)


def environment_for(url):
    """What makes the official SDKs, and so the gateway, call the mock."""
    keys = dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"), KEY)
    return keys | {"ANTHROPIC_BASE_URL": url, "OPENAI_BASE_URL": f"{url}/v1", "GOOGLE_GEMINI_BASE_URL": url}


def case_in(request):
    """What the writing contest's judge is to decide."""
    [message] = request.body.get("messages", [])[-1:] or request.body.get("input") or request.body["contents"]
    return json.loads(message.get("content") or message["parts"][0]["text"])


def preferring_the_longer(request):
    """A script for that judge. Any other caller gets TEXT."""
    if '"decide"' not in json.dumps(request.body):
        return Reply()
    better = max(("first", "second"), key=lambda place: len(case_in(request)[place]))
    return Reply(calls=[("decide", {"better": better, "reason": "It is longer."})])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, json.loads(raw or "{}"))
        self.server.requests.append(request)
        api = next((api for ending, api in _APIS.items() if ending in self.path), None)
        has_key = any(value.removeprefix("Bearer ") == KEY for value in headers.values())
        reply = self.server.script(request) if has_key else Reply(401)
        if reply.status != 200 or api is None:
            self._send(reply.status, "application/json", json.dumps({"error": {"message": reply.message}}))
            return
        whole, events = api(request.body, reply.calls)
        if reply.is_too_long:
            _mark_as_too_long(whole)
        if request.body.get("stream") or self.path.endswith("?alt=sse"):
            text = "".join(map(_event, events[:1] if reply.is_cut else events))
            self._send(200, "text/event-stream", text)
        else:
            self._send(200, "application/json", json.dumps(whole))

    def do_GET(self):
        self.do_POST()

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """The default writes to standard error."""


def _mark_as_too_long(whole):
    if "choices" in whole:
        whole["choices"][0]["finish_reason"] = "length"
    elif "candidates" in whole:
        whole["candidates"][0]["finishReason"] = "MAX_TOKENS"
    else:
        whole |= {"status": "incomplete"} if "output" in whole else {"stop_reason": "max_tokens"}


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _messages(body, calls):
    usage = {"input_tokens": INPUT - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    output = {"output_tokens": OUTPUT, "output_tokens_details": {"thinking_tokens": THINKING}}
    uses = [
        {"type": "tool_use", "id": f"call_{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(calls)
    ]
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"]}
    return {**message, "content": uses or [{"type": "text", "text": TEXT}], "usage": usage | output}, [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": TEXT}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": output},
        {"type": "message_stop"},
    ]


def _openai_usage(given, written):
    return {
        f"{given}_tokens": INPUT,
        f"{given}_tokens_details": {"cached_tokens": CACHED},
        f"{written}_tokens": OUTPUT,
        f"{written}_tokens_details": {"reasoning_tokens": THINKING},
    }


def _chat(body, calls):
    usage = _openai_usage("prompt", "completion")
    uses = [
        {
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(given)},
        }
        for index, (name, given) in enumerate(calls)
    ]
    message = {"role": "assistant", "content": None if uses else TEXT, "tool_calls": uses or None}
    wants_usage = body.get("stream_options", {}).get("include_usage")
    return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}, [
        {"choices": [{"index": 0, "delta": {"content": TEXT}, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        *([{"choices": [], "usage": usage}] if wants_usage else []),
        "[DONE]",
    ]


def _responses(body, calls):
    output = [
        {"type": "function_call", "call_id": f"call_{index}", "name": name, "arguments": json.dumps(given)}
        for index, (name, given) in enumerate(calls)
    ] or [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]}]
    response = {"id": "resp_1", "output": output, "usage": _openai_usage("input", "output")}
    return response, [
        {"type": "response.created", "response": {"id": "resp_1", "output": [], "usage": None}},
        {"type": "response.output_text.delta", "delta": TEXT},
        {"type": "response.completed", "response": response},
    ]


def _generate_content(body, calls):
    usage = {"promptTokenCount": INPUT, "cachedContentTokenCount": CACHED}
    final = usage | {"candidatesTokenCount": OUTPUT - THINKING, "thoughtsTokenCount": THINKING}
    uses = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in calls]

    def chunk(parts, usage, **more):
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, **more}],
            "usageMetadata": usage,
        }

    return chunk(uses or [{"text": TEXT}], final, finishReason="STOP"), [
        chunk([{"text": TEXT[:4]}], usage),
        chunk([{"text": TEXT[4:]}], final, finishReason="STOP"),
    ]


_APIS = {
    "/messages": _messages,
    "/chat/": _chat,
    "/responses": _responses,
    "enerateContent": _generate_content,
}

if __name__ == "__main__":
    MockProvider(int(sys.argv[1])).serve_forever()
