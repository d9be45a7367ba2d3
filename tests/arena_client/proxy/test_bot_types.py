import os
import subprocess

import pytest

from arena_core.bots import BotType

from tests.support.bot_zips import make_zip
from tests.support.outside import program
from tests.support.proxy import Bot

C = """
#include <stdio.h>
int main(void) { for (char line[99]; fgets(line, 99, stdin); fflush(stdout)) puts("ok"); }
"""
JAVA = """
public class Main {
    public static void main(String[] arguments) {
        var in = new java.util.Scanner(System.in);
        for (; in.hasNextLine(); in.nextLine()) System.out.println("ok");
    }
}
"""
JAVASCRIPT = "require('readline').createInterface({input: process.stdin}).on('line', () => console.log('ok'))"
STAND_IN = """#!/bin/sh
case $1 in --*) echo "stand-in $1"; exit;; esac
while read line; do cat "$1"; done
"""


def launch_log(played):
    """Of seat 1, which must have played the whole game."""
    assert played.replies(1) == [("ok", ["ok"])] * 3
    return played.logs(1)["launch.log"]


@pytest.mark.parametrize("name", ["-x", "..", "a b;$(c)"])
async def test_a_python_bot_plays_under_any_name_even_against_itself(matches, name):
    played = await matches.play(Bot(name=name), Bot(name=name))
    assert launch_log(played).startswith("Command: python run.py\nRuntime: Python 3.")
    assert [seat.name for seat in played.verdict.seats] == [name, name]


async def test_a_linux_binary_plays(matches, tmp_path):
    subprocess.run([program("cc"), "-xc", "-", "-o", tmp_path / "bot"], input=C, text=True, check=True)  # noqa: ASYNC221
    bot = Bot(name="-x", type=BotType.CPPLINUX, files={"-x": (tmp_path / "bot").read_bytes()})
    assert launch_log(await matches.play(bot)).startswith("Command: ./-x\nRuntime: native\n")


@pytest.mark.parametrize(("name", "argument"), [("-x", "./-x.js"), ("..", "...js")])
async def test_a_nodejs_bot_plays(matches, name, argument):
    program("node")
    bot = Bot(name=name, type=BotType.NODEJS, files={f"{name}.js": JAVASCRIPT})
    assert launch_log(await matches.play(bot)).startswith(f"Command: node {argument}\nRuntime: v")


@pytest.fixture
def jar(tmp_path):
    (tmp_path / "Main.java").write_text(JAVA)
    subprocess.run([program("javac"), tmp_path / "Main.java"], check=True)
    members = {
        "META-INF/MANIFEST.MF": "Main-Class: Main\n",
        "Main.class": (tmp_path / "Main.class").read_bytes(),
    }
    return make_zip(tmp_path / "bot.jar", members).read_bytes()


async def test_a_java_bot_plays(matches, jar):
    log = launch_log(await matches.play(Bot(type=BotType.JAVA, files={"One.jar": jar})))
    assert log.startswith("Command: java -jar One.jar\n")
    assert "version" in log.splitlines()[1]


@pytest.mark.parametrize(
    ("bot_type", "runtime", "file", "option"),
    [
        (BotType.DOTNETCORE, "dotnet", "One.dll", "--list-runtimes"),
        (BotType.CPPWIN32, "wine", "One.exe", "--version"),
    ],
)
async def test_a_stand_in_runtime_is_given_the_entry_point(
    matches, monkeypatch, tmp_path, bot_type, runtime, file, option
):
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / runtime).write_text(STAND_IN)
    (tools / runtime).chmod(0o755)
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    played = await matches.play(Bot(type=bot_type, files={file: "ok\n"}))
    assert launch_log(played).startswith(f"Command: {runtime} {file}\nRuntime: stand-in {option}\n")


async def test_a_bot_is_told_the_names_and_nothing_of_its_hosts(matches, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "secret")
    script = "print(*map(os.getenv, ['BOT_NAME', 'OPPONENT_ID', 'TZ', 'ARENA_TOKEN']), *sorted(os.listdir()))"
    played = await matches.play(Bot(script), Bot(script, seat={"id": "id-2"}), engine="ask(1, 2); end()")
    assert played.replies(1) == [("ok", ["One id-2 Etc/UTC None data logs run.py"])]
    assert played.replies(2) == [("ok", ["Two One Etc/UTC None data logs run.py"])]
