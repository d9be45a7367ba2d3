import asyncio
import json
import socket
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from structlog.testing import capture_logs

from arena_client.proxy.attempt import play_attempt
from arena_client.proxy.bot import Bot
from arena_client.proxy.offences import DecidedError
from arena_client.proxy.workspace import Place, Workspace
from arena_core.resources.game import GameSpec
from arena_core.resources.match import Seat

from tests.support.proxy import is_running
from tests.support.waiting import soon


@pytest.mark.parametrize("answers", [1, 100], ids=["in mid-game", "while a bot is saving"])
async def test_cancelling_reports_nothing_and_leaves_no_process(matches, tmp_path, answers):
    pids = tmp_path / "pids"
    pids.mkdir()
    sign_in = f"import os; [open(f'{pids}/{{pid}}', 'w') for pid in (os.getpid(), os.getppid())]"
    bot = f"answer({answers}); os.fork() or os.setsid(); {sign_in}; time.sleep(25)"
    engine = f"{sign_in}; ask(1, 2); ask(1, 2); end()"
    await matches.launch(
        await matches.assign(bot, bot, engine=engine, limits={"exitTimeout": "20s"}, isolation="off")
    )
    # Three launchers, the engine, and two bots with a child each.
    await soon(lambda: len(list(pids.iterdir())) == 8)
    await matches.cancel()
    assert [pid.name for pid in pids.iterdir() if is_running(pid.name)] == []
    assert await matches.cache.client.report("match", 1) is None
    assert [path.name for path in matches.work_folder.iterdir()] == ["launcher.pyz"]


async def test_a_cache_that_restarts_before_and_during_the_game_loses_nothing(matches, tmp_path):
    async def start_once_it_is_missed():
        with capture_logs() as logs:
            await soon(lambda: any(entry["event"] == "waiting for the cache" for entry in logs))
        await matches.cache.start()

    bot = f"answer(1); wait_for('{tmp_path}/go'); Path('data/memory').write_text('new'); answer()"
    assignment = await matches.assign(bot, isolation="off")
    await matches.cache.stop()
    await matches.launch(assignment)
    await start_once_it_is_missed()
    await soon(lambda: matches.steps)
    await matches.cache.stop()
    (tmp_path / "go").touch()
    await start_once_it_is_missed()
    played = await matches.finish()
    assert played.outcome == ("Player1Win", "none", "Rules")
    assert (played.data(1), played.replies(1)) == ({"memory": "new"}, [("ok", ["ok"])] * 3)


async def test_an_input_that_the_cache_has_lost_is_our_fault(matches):
    assignment = await matches.assign()
    (matches.cache.folder / assignment.inputs.seats[0].zip.replace(":", "/")).unlink()
    await matches.launch(assignment)
    assert (await matches.finish()).outcome == ("Error", "platform", "DownloadFailed")


@pytest.fixture
def places():
    with TemporaryDirectory() as root:  # A socket's path has to be short.
        yield [Place(Path(root, name), Path(root, f"{name}.socket")) for name in ("game", "one", "two")]


async def test_a_launcher_that_never_appears_is_our_fault(matches, places, tmp_path):
    game, *seats = places
    assignment = await matches.assign(limits={"startTimeout": "50ms"})
    workspace = Workspace(tmp_path, game, game.folder, dict(enumerate(seats, 1)))
    await play_attempt(assignment, workspace, matches.cache.client)
    assert (await matches.played()).outcome == ("Error", "platform", "ContainerFailed")


@pytest.fixture
async def bot_and_launcher(places):
    """A seat, and the launcher's end of its socket."""
    bot = Bot(1, [Seat(name="One"), Seat(name="Two")], places[1], GameSpec())
    connecting = asyncio.create_task(bot.launcher.connect())
    await soon(places[1].link.exists)
    with socket.socket(socket.AF_UNIX) as launcher:
        launcher.connect(str(places[1].link))
        await connecting
        yield bot, launcher
    bot.launcher.close()


async def test_a_launchers_socket_is_gone_once_it_is_taken(bot_and_launcher, places):
    assert not places[1].link.exists()


async def test_a_launcher_that_dies_before_its_order_is_not_the_bots_fault(bot_and_launcher):
    bot, launcher = bot_and_launcher
    launcher.close()
    with pytest.raises(DecidedError) as raised:
        await bot.start()
    assert (raised.value.verdict.fault, raised.value.verdict.reason) == ("platform", "ContainerFailed")


HONEST = {"event": "ended", "exit_status": 0, "exceeded": None, "peak_memory_bytes": 5, "cpu_seconds": 0}
LAST_WORDS = {
    "honest": (json.dumps(HONEST), 5),
    "no JSON": ("junk", None),
    "deep": ("[" * 50_000, None),
    "long": ("x" * 70_000, None),
    "huge memory": (json.dumps({**HONEST, "peak_memory_bytes": 10**400}), None),
    "negative memory": (json.dumps({**HONEST, "peak_memory_bytes": -1}), None),
    "huge status": (json.dumps({**HONEST, "exit_status": 10**400}), None),
}


@pytest.mark.parametrize(("words", "peak_memory_bytes"), LAST_WORDS.values(), ids=LAST_WORDS)
async def test_nothing_that_a_launcher_says_fails_the_proxy(bot_and_launcher, words, peak_memory_bytes):
    bot, launcher = bot_and_launcher
    launcher.sendall(f'{{"isolation": []}}\n{words}\n{words}\n'.encode())
    await bot.start()
    launcher.recv(2**16)  # Taking the order without its descriptors closes them.
    await bot.finish(has_played=True)
    assert bot.figures().peak_memory_bytes == peak_memory_bytes
