"""A bot's notes, and its restarts after a crash."""

import json

import pytest

from tests.support.proxy import Bot

pytestmark = pytest.mark.slow

ENGINE = """
ask(1, 2, step=0, send=["hello"], until="ok")
for step in (1, 2):
    [reply] = ask(1, step=step, send=[f"turn {step}"], until="ok", **MORE)
    if reply["status"] != "ok":
        end(2, "Crash" if reply["status"] == "gone" else "Timeout", step)
end(steps=2)
"""
CRASHES = """
restarts = os.environ.get("RESTARTS")
for line in sys.stdin:
    with open("data/heard", "a") as heard:
        heard.write(f"{restarts}: {line}")
    if line == "turn 2\\n" and restarts in LIVES:
        sys.exit(3)
    print("ok")
"""


def crashing(*lives, first=""):
    return Bot(f"{first}\nLIVES = {lives}{CRASHES}")


def engine(**more):
    return f"MORE = {more}{ENGINE}"


async def test_by_default_a_crash_loses(matches):
    played = await matches.play(crashing(None), engine=engine())
    assert (played.outcome, played.verdict.seats[0].restarts) == (("Player1Crash", "seat1", "Crash"), None)


@pytest.mark.parametrize(("more", "told"), [({}, "turn 2"), ({"recap": ["all so far"]}, "all so far")])
async def test_it_is_started_again_with_its_data_greeted_and_told_the_state(matches, more, told):
    played = await matches.play(crashing("0"), engine=engine(**more), limits={"restarts": 1})

    assert (played.verdict.result, played.verdict.seats[0].restarts) == ("Player1Win", 1)
    assert played.data(1)["heard"].splitlines() == [
        "0: hello",
        "0: turn 1",
        "0: turn 2",
        "1: hello",
        f"1: {told}",
    ]


async def test_a_crash_after_the_last_restart_loses(matches):
    played = await matches.play(crashing("0", "1", "2"), engine=engine(), limits={"restarts": 2})
    assert (played.outcome, played.verdict.seats[0].restarts) == (("Player1Crash", "seat1", "Crash"), 2)


async def test_a_restart_is_on_the_bots_own_clock(matches):
    slow_to_return = crashing("0", first='time.sleep(60 * int(os.environ["RESTARTS"]))')
    played = await matches.play(slow_to_return, engine=engine(seconds=3), limits={"restarts": 1})
    assert played.outcome == ("Player1TimeOut", "seat1", "Timeout")


async def test_notes_go_to_the_bots_own_log_cut_short_and_never_to_the_engine(matches):
    noting = """
        answer(1)
        for aside in ("@note ok, " + "x" * 600, "@fallback"):
            input()
            print(aside, "ok", sep="\\n")
        answer()
    """
    played = await matches.play(noting, engine=engine())

    assert played.replies(1) == [("ok", ["ok"])] * 3
    assert json.loads(played.logs(1)["notes.jsonl"]) == {"step": 1, "text": "ok, " + "x" * 496}
    assert [(seat.notes, seat.fallback_moves) for seat in played.verdict.seats] == [(1, 1), (None, None)]
    assert "notes.jsonl" not in played.logs(2)
