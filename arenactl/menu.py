"""Which commands there are. Each is loaded only when it is wanted."""

import inspect
import keyword
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

import typer

_PURPOSE = "Play bot-versus-bot matches, on Kubernetes or on this machine."
# Each command, with its module in `arenactl.commands`.
_SECTIONS = {
    "For bot authors and CI": {
        **{name: name for name in ("init", "prepare", "check", "play", "compare", "tournament", "sprt")},
        **{name: name for name in ("rematch", "pack", "upload", "fetch")},
        **dict.fromkeys(("connect", "mcp"), "seats"),
    },
    "For platform operators": {
        **dict.fromkeys(
            ("status", "explain", "logs", "cancel", "pause", "resume", "drain", "doctor"), "operate"
        ),
        **dict.fromkeys(("backup", "restore"), "operate"),
        **dict.fromkeys(("import", "rehearse"), "moving"),
        **{name: name for name in ("crds", "run", "demo")},
    },
    "Services": {
        **dict.fromkeys(("operator", "cache", "gateway"), "services"),
        **{name: name for name in ("server", "broadcast")},
    },
}
COMMANDS = {name: module for section in _SECTIONS.values() for name, module in section.items()}
_OPTIONS = {
    "--install-completion": "Install completion for the current shell.",
    "--show-completion": "Print that completion instead.",
    "--help": "Show this. After a command, show its options.",
}


def app_with(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(help=_PURPOSE, callback=lambda: None, pretty_exceptions_enable=False)
    for name in names:
        if name == "server":
            app.add_typer(import_module("arenactl.commands.server").app, name=name)
        else:
            app.command(name)(_function(name))
    return app


def print_overview() -> None:
    """typer's own is slow: it sets up every command, and loads a Markdown renderer."""
    print(f"Usage: {Path(sys.argv[0]).name} COMMAND [ARGS]...\n\n{_PURPOSE}")
    for title, names in _SECTIONS.items():
        _print_section(title, {name: inspect.getdoc(_function(name)) or "" for name in names})
    _print_section("Options", _OPTIONS)


def _print_section(title: str, texts: dict[str, str]) -> None:
    typer.secho(f"\n{title}", bold=True)
    indent = max(map(len, texts)) + 4
    for name, text in texts.items():
        lines = textwrap.wrap(text.partition("\n\n")[0], max(shutil.get_terminal_size().columns - indent, 30))
        typer.echo(typer.style(f"  {name}".ljust(indent), fg="cyan") + f"\n{' ' * indent}".join(lines))


def _function(name: str) -> Callable[..., object]:
    module = import_module(f"arenactl.commands.{COMMANDS[name]}")
    function: Callable[..., object] = getattr(module, f"{name}_" if keyword.iskeyword(name) else name)
    return function
