"""Asks the model for one move, in a few rounds of tool calls."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from threading import get_ident

import game
import schemas
from chats import CHATS, CallError, Chat, ChatCompletions, CutShortError, Json, OpenAi, Tool, ToolCall

ROUNDS = 5
MAX_NOTES_CHARACTERS = 1000
MAX_REJECTIONS = 3
ADVICE_KEPT = 3
CHECKPOINT = Path(__file__).with_name("data") / "checkpoint.json"
LACKS_THE_API = (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED)

INSTRUCTIONS = f"""\
You play the game below as one of its bots, by the strategy that follows its rules. A program talks to
the game for you. Give each move by calling the tool `play`. You have up to {ROUNDS} rounds for a
move. Any other tools scan the game, and you may call several in one round. In the last, call `play`.
If `adviceFromYourAuthor` is given, it outranks the strategy."""
DEMAND = "This is the last round. Call `play` now."
SHORTEN = "Your reply reached its limit of length, and is lost. Think less, and call `play`."
NOTES = {
    "type": "string",
    "description": "Your reasoning, briefly. It is all that you will recall at your next move.",
}
PLAY = Tool(
    "play",
    "Make your move.",
    {**game.MOVE, "properties": {"notes": NOTES, **game.MOVE["properties"]}},
)
SCANS = [
    Tool(name, scan.__doc__ or "", {"type": "object", "properties": {}}) for name, scan in game.SCANS.items()
]


class Mind:
    def __init__(self, hello: Json, look: Callable[[], Json]) -> None:
        choice = _choice()
        self._new_chat = ChatCompletions if choice.get("api") == "chat" else CHATS[choice["provider"]]
        self._model, self._fields = choice["model"], choice.get("fields", {})
        # Nothing of the match goes in here, so that every call begins alike and the provider can cache it.
        self._prefix = f"{INSTRUCTIONS}\n\n{_read('rules.md')}\n\n# Your strategy\n\n{_read('strategy.md')}"
        self._match = {key: hello[key] for key in ("seat", "seats", "settings") if key in hello}
        self._look = look
        self.notes = ""
        self._advice: list[str] = []
        if int(os.environ.get("RESTARTS", 0)):
            with suppress(OSError, ValueError):  # It may have crashed for want of a disk.
                self.notes, self._advice = json.loads(CHECKPOINT.read_bytes())
        self._save()  # Over that of an earlier match.
        self._has_heard = False
        self._may_force = True
        self._must_hide_scans = False
        self._rejections = 0

    def advise(self, text: str) -> None:
        self._advice = [*self._advice, text][-ADVICE_KEPT:]
        self._save()

    def decide(self, deadline: float) -> Json | None:
        """None if the model gives no legal move in time."""
        if self._rejections >= MAX_REJECTIONS:
            return None
        try:
            return self._converse(self._look(), deadline)
        except CallError as error:
            if self._new_chat is OpenAi and not self._has_heard and error.status in LACKS_THE_API:
                log('Trying Chat Completions. To begin with that, put "api": "chat" in agent.json.')
                self._new_chat, self._may_force = ChatCompletions, True
                return self.decide(deadline)
            self._count(error)
            return None

    def _converse(self, turn: Json, deadline: float) -> Json | None:
        chat = self._new_chat(self._model, self._prefix, [PLAY, *SCANS], self._fields)
        advice = {"adviceFromYourAuthor": self._advice} if self._advice else {}
        chat.say(_text({**advice, **self._match, "yourNotes": self.notes, "turn": game.briefing(turn)}))
        for number in range(1, ROUNDS + 1):
            if number == ROUNDS:
                chat.say(DEMAND)
                chat.tools = [PLAY] if self._must_hide_scans else chat.tools
            try:
                calls = self._ask(chat, deadline, must_play=number == ROUNDS or not SCANS)
            except CutShortError:
                log("The reply reached MAX_OUTPUT_TOKENS with no move. Asking for a shorter one.")
                chat.say(SHORTEN)
                continue
            results = []
            for call in calls:
                try:
                    if call.name == PLAY.name:
                        return self._move(call.arguments, turn)
                    results.append((call, self._scan(call)))
                except ValueError as mistake:
                    log(f"Sent back: {mistake}")
                    results.append((call, f"Error: {mistake}"))
            if results:
                chat.give(results)
            else:
                chat.say("Answer with a tool call.")
        log(f"No move after {ROUNDS} rounds.")
        return None

    def _move(self, arguments: object, turn: Json) -> Json:
        move = schemas.conform(arguments, PLAY.schema, "move")
        notes = move.pop("notes", "")[:MAX_NOTES_CHARACTERS]
        legal = game.legal(move, turn)
        self.notes = notes
        self._save()
        log(f"{_text(legal)} {notes}")
        return legal

    def _save(self) -> None:
        """In a game that would start us again after a crash."""
        if int(os.environ.get("RESTARTS_LEFT", 0)):
            draft = CHECKPOINT.with_suffix(f".{get_ident()}")
            draft.write_text(_text([self.notes, self._advice]), "utf-8")
            draft.replace(CHECKPOINT)

    def aside(self, move: Json | None) -> str:
        """The line that goes ahead of a move that `decide` gave, or of the fallback in its place."""
        return f"@note {' '.join(self.notes.split())}" if move is not None else "@fallback"

    def _scan(self, call: ToolCall) -> str:
        if call.name not in game.SCANS:
            raise ValueError(f"there is no tool {call.name}")
        return _text(game.SCANS[call.name](self._look()))

    def _ask(self, chat: Chat, deadline: float, *, must_play: bool) -> list[ToolCall]:
        while (seconds := deadline - time.monotonic()) > 0:
            forced = PLAY.name if must_play and self._may_force else None
            try:
                calls = chat.ask(forced, seconds)
            except CallError as error:
                log(f"The call failed: {error}")
                if error.status == HTTPStatus.TOO_MANY_REQUESTS and error.wait_seconds < seconds:
                    time.sleep(error.wait_seconds)
                elif error.status == HTTPStatus.BAD_REQUEST and forced:
                    self._may_force = False  # Some models refuse to be told which tool to call.
                else:
                    raise
            else:
                self._has_heard, self._rejections = True, 0
                # A server that ignores the choice, as llama-server does, must be left with no other.
                self._must_hide_scans |= bool(forced) and all(call.name != forced for call in calls)
                return calls
        raise CallError("The time is up.")

    def _count(self, error: CallError) -> None:
        if error.is_final:
            self._rejections = MAX_REJECTIONS
        elif error.status == HTTPStatus.BAD_REQUEST:
            self._rejections += 1
        if self._rejections >= MAX_REJECTIONS:
            log("Playing on without the model.")


def _choice() -> Json:
    try:
        choice = json.loads(_read("agent.json"))
    except json.JSONDecodeError as error:
        sys.exit(
            f"Line {error.lineno} of agent.json is not JSON ({error.msg}). A comma before }} is one cause."
        )
    if not isinstance(choice, dict) or str(choice.get("provider")) not in CHATS or not choice.get("model"):
        sys.exit(f"agent.json needs a model, and a provider out of {', '.join(CHATS)}. Correct it.")
    if not isinstance(choice.get("fields", {}), dict):
        sys.exit('The fields in agent.json must be an object, such as {"temperature": 0.5}. Correct them.')
    if "api" in choice and (choice["provider"], choice["api"]) != ("openai", "chat"):
        sys.exit('The api in agent.json can only be "chat", with the provider openai. Correct it.')
    return choice


def _read(name: str) -> str:
    """Notepad adds a byte order mark, and PowerShell's `>` writes UTF-16."""
    content = Path(__file__).with_name(name).read_bytes()
    try:
        return content.decode(json.detect_encoding(content)).replace("\r\n", "\n").strip()
    except UnicodeDecodeError:
        sys.exit(f"{name} is not UTF-8. Save it as UTF-8.")


def _text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def log(line: str) -> None:
    # Not through sys.stderr's buffer: a thread that holds its lock at exit aborts Python.
    os.write(sys.stderr.fileno(), f"{line}\n".encode(errors="replace"))
