"""What a bot is told of its machine, and what it is not blamed for."""

import platform
from dataclasses import replace
from pathlib import Path

import pytest

from arena_client.proxy.architecture import NEEDS_AMD64
from arena_core.bots import BotType
from arena_operator.local import processes

from tests.support.proxy import BOT_PRELUDE, Bot


def elf(machine):
    """Of a kind that no kernel starts."""
    return b"\x7fELF".ljust(18, b"\0") + bytes([machine, 0]) + bytes(100)


X86, ARM = elf(62), elf(183)


@pytest.fixture
def workspace(monkeypatch):
    """Changes the workspace of the next match."""
    usual = processes.play_attempt

    def change(changed):
        monkeypatch.setattr(processes, "play_attempt", lambda it, own, *rest: usual(it, changed(own), *rest))

    return change


async def test_thread_pools_are_sized_to_the_cpu_limit(matches):
    names = [
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "NUMEXPR_NUM_THREADS",
        "GOMAXPROCS",
    ]
    names += ["RAYON_NUM_THREADS", "PYTHON_CPU_COUNT", "DOTNET_PROCESSOR_COUNT", "JAVA_TOOL_OPTIONS"]
    script = f"print(*map(os.getenv, {names}))"
    played = await matches.play(script, engine="ask(1); end()", limits={"bot": {"cpu": "2500m"}})
    assert played.replies(1) == [("ok", ["3 " * 8 + "-XX:ActiveProcessorCount=3"])]


@pytest.mark.parametrize(("machine_is", "fault"), [("aarch64", "platform"), ("x86_64", "seat1")])
async def test_a_program_that_cannot_start_is_blamed_only_on_the_machine_that_it_is_for(
    matches, monkeypatch, machine_is, fault
):
    monkeypatch.setattr(platform, "machine", lambda: machine_is)
    verdict = (await matches.play(Bot(type=BotType.CPPLINUX, files={"One": X86}))).verdict
    assert (verdict.fault, verdict.message.endswith(NEEDS_AMD64)) == (fault, fault == "platform")


@pytest.mark.parametrize(
    ("is_on_a_cluster", "libraries", "fault"),
    [
        (True, {"a.so": X86}, "platform"),
        (True, {"a.so": X86, "b.so": ARM}, "none"),
        (False, {"a.so": X86}, "none"),
    ],
)
async def test_on_a_cluster_a_bot_with_libraries_for_x86_64_alone_is_not_started_on_arm(
    matches, monkeypatch, workspace, is_on_a_cluster, libraries, fault
):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")
    workspace(lambda own: replace(own, is_on_a_cluster=is_on_a_cluster))
    played = await matches.play(Bot(files={"run.py": BOT_PRELUDE + "answer()", **libraries}))
    assert played.verdict.fault == fault


async def test_a_late_container_is_named_and_python_is_not_blamed(matches, workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # A socket's path must be short.
    late = Path("socket")
    workspace(lambda own: replace(own, seats=own.seats | {2: replace(own.seats[2], link=late)}))
    message = (await matches.play(limits={"startTimeout": "100ms"})).verdict.message
    assert message.startswith("The launcher of bot-2 had not started after 100ms.")
    assert ("raise limits.startTimeout" in message, "python" in message) == (True, False)
