"""Zips made by, or after, the tools that authors use."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from arena_client.bot_zip import BadBotZipError, check_bot, detect_type, unpack_bot
from arena_core.bots import BotType

from tests.support.outside import SHARED, program, shared

INDEX = SHARED / "fixtures/bot-zips/cases.json"
CASES = json.loads(INDEX.read_text()) if INDEX.exists() else []


def cases(expect):
    return pytest.mark.parametrize(
        "case", [c for c in CASES if c["expect"] == expect], ids=lambda c: c["file"]
    )


@cases("plays")
def test_the_bot_starts_and_moves(case, tmp_path):
    archive, name, bot_type = shared(f"fixtures/bot-zips/{case['file']}"), case["name"], BotType(case["type"])
    if bot_type is BotType.NODEJS:
        program("node")
    assert detect_type(archive, name) is bot_type
    check_bot(archive, name=name, bot_type=bot_type)
    unpack_bot(archive, tmp_path, name=name, bot_type=bot_type, max_bytes=2**20)

    bot = subprocess.run(
        bot_type.command(name),
        cwd=tmp_path,
        env={"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        input="uci\nisready\nposition startpos\ngo movetime 10\nquit\n",
        capture_output=True,
        text=True,
        timeout=60,
    )

    assert "uciok" in bot.stdout, bot.stderr
    assert "bestmove a2a3" in bot.stdout, bot.stderr


@cases("refused")
def test_the_refusal_names_the_cause(case, tmp_path):
    archive, bot = (
        shared(f"fixtures/bot-zips/{case['file']}"),
        {"name": case["name"], "bot_type": BotType(case["type"])},
    )
    with pytest.raises(BadBotZipError) as unpacked:
        unpack_bot(archive, tmp_path, **bot, max_bytes=2**20)
    with pytest.raises(BadBotZipError) as checked:
        check_bot(archive, **bot)

    assert str(unpacked.value) == str(checked.value)
    assert any(word in str(checked.value).lower() for word in case["message_mentions"])
