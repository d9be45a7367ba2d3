"""Bots under the `process` runtime. All that they reach for was put there by the test."""

import os
import socket
import uuid
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import pytest

from tests.support.confinement import EVERYTHING, needs_landlock, outcomes, probing
from tests.support.outside import REPOSITORY
from tests.support.proxy import Bot

pytestmark = needs_landlock


@pytest.fixture
def intruder(matches, tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / "token").write_text("secret")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}:{tmp_path}", prepend=os.pathsep)
    with ExitStack() as stack:
        port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        datagrams = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        datagrams.bind(("127.0.0.1", 0))
        abstract, named = f"\0{uuid.uuid4()}", f"{stack.enter_context(TemporaryDirectory())}/socket"
        for address in (abstract, named):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        yield f"""
            report(
                other_seat=(read, "../../bot-2/files/run.py"),
                other_seat_written=(write, "../../bot-2/files/planted"),
                other_seats_mode=(os.chmod, "../../bot-2/files/run.py", 0o600),
                hard_link=(os.link, "../../bot-2/files/run.py", "stolen"),
                state=(os.listdir, "{matches.cache.folder}"),
                home=(read, "{home}/token"),
                repository=(read, "{REPOSITORY}/pyproject.toml"),
                environment=(read, "/proc/{os.getpid()}/environ"),
                outside_written=(write, "{tmp_path}/planted"),
                tcp=(connect, {port}),
                own_port=(serve_itself,),
                udp=(send_datagram, {datagrams.getsockname()[1]}),
                abstract_socket=(connect_unix, {abstract!r}),
                named_socket=(connect_unix, {named!r}),
                signal=(signal_launcher,),
                limits=(read_launchers_limits,),
                system_v=(share_memory,),
                x32=(call_as_x32,),
            )
            answer()
        """


async def test_a_confined_bot_reaches_nothing_and_the_verdict_says_what_was_applied(matches, intruder):
    played = await matches.play(probing(intruder))
    assert [probe for probe, outcome in outcomes(played.logs(1)).items() if outcome == "done"] == []
    assert [seat.isolation for seat in played.verdict.seats] == [EVERYTHING, EVERYTHING]
    assert played.outcome == ("Player1Win", "none", "Rules")


async def test_with_isolation_off_the_same_bot_reaches_everything(matches, intruder):
    played = await matches.play(probing(intruder), isolation="off")
    assert {probe: outcome for probe, outcome in outcomes(played.logs(1)).items() if outcome != "done"} == {}
    assert [seat.isolation for seat in played.verdict.seats] == [[], []]


async def test_a_confined_bot_keeps_what_programs_take_for_granted(matches):
    script = """
        import asyncio, shutil, tempfile
        report(
            home=(write, Path.home() / "file"),
            temporary=(tempfile.TemporaryFile,),
            moved=(os.rename, Path.home() / "file", "data/file"),
            mode=(os.chmod, "run.py", 0o700),
            copied=(shutil.copy2, "/bin/true", "program"),
            started=(subprocess.call, "./program"),
            null=(write, "/dev/null"),
            standard_error=(write, "/dev/stderr"),
            processors=(read, "/proc/cpuinfo"),
            packages=(__import__, "yaml"),
            event_loop=(asyncio.run, asyncio.sleep(0)),
            own_limits=(resource.setrlimit, resource.RLIMIT_NOFILE, (100, 100)),
            own_child=(lambda: subprocess.Popen(["sleep", "5"]).kill(),),
        )
        answer()
    """
    played = await matches.play(probing(script), isolation="required")
    assert set(outcomes(played.logs(1)).values()) == {"done"}


async def test_a_bot_can_neither_kill_its_launcher_nor_have_the_other_seat_collected(matches):
    script = """
        leave_links(Path("../../bot-2/files").resolve(), Path("../../bot-2/files/run.py").resolve())
        report(
            kill=(signal_launcher, 9),
            link=(read, "data/link1"),
            lock=(os.chmod, "data/link0", 0),
            ring=(use_io_uring,),
        )
        answer()
    """
    played = await matches.play(probing(script), Bot("'the opening book'; answer()"))
    assert outcomes(played.logs(1)) == {"kill": "EPERM", "link": "EACCES", "lock": "EPERM", "ring": "EPERM"}
    assert played.data(1) == {"own": "own"}
    assert "the opening book" not in str(played.logs(1))
    assert played.outcome == ("Player1Win", "none", "Rules")
