"""Starting and watching StarCraft II, tried on a made-up installation whose program only listens."""

import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from arena_core.lines import MapFile
from arena_games.starcraft.hosting import EngineLostError, Map, RefusalError, Start
from arena_games.starcraft.installation import Installation
from arena_games.starcraft.processes import real_engines

from tests.support.starcraft_bots_engine import GAME, engine_program

LISTENER = f"""#!{sys.executable} -S
import json, os, socket, sys, time
port = sys.argv[sys.argv.index("-port") + 1]
with open(port + ".json", "w") as file:
    json.dump(dict(pid=os.getpid(), command=sys.argv), file)
os.write(1, b"Listening\\n")
with socket.create_server(("127.0.0.1", int(port))):
    time.sleep(60)
"""
INSTALLED = MapFile(name="Flat")


def install_build(folder, build, script):
    program = folder / f"Versions/Base{build}/SC2_x64"
    program.parent.mkdir(parents=True)
    program.write_text(script)
    program.chmod(0o755)
    return program


@pytest.fixture
def game(tmp_path, monkeypatch):
    folder = tmp_path / "StarCraftII"
    install_build(folder, 9999, "#!/bin/sh\nexit 1")
    install_build(folder, 75689, LISTENER)
    (folder / "Maps").mkdir()
    (folder / "Maps/Flat.SC2Map").write_text("installed")
    monkeypatch.setenv("SC2PATH", str(folder))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return folder


def started(game, engine):
    return [json.loads((game / f"{port}.json").read_text()) for port in engine.answer.ports]


def is_running(process):
    return Path(f"/proc/{process['pid']}").exists()


def map_file(folder, content):
    (folder / content).write_text(content)
    return folder / content


async def test_each_seat_gets_a_process_of_the_highest_build(game):
    async with engine_program({}, map_file=INSTALLED) as engine:
        processes = started(game, engine)
        temp_folders = {Path(process["command"][-1]) for process in processes}
        assert [folder.is_dir() for folder in temp_folders] == [True, True]
        assert await engine.dismiss() == (0, "Listening\nListening\n")
    assert (engine.answer.map_path, engine.answer.is_stand_in) == ("Flat.SC2Map", False)
    for process, port in zip(processes, engine.answer.ports, strict=True):
        assert " ".join(process["command"][:-1]) == (
            f"{game}/Versions/Base75689/SC2_x64 -listen 127.0.0.1 -port {port} "
            f"-dataDir {game} -displayMode 0 -tempDir"
        )
        assert not is_running(process)
    assert not any(folder.exists() for folder in temp_folders)


async def test_no_process_outlives_a_sigterm(game):
    async with engine_program({}, map_file=INSTALLED) as engine:
        engine.process.terminate()
        await engine.ending()
    assert not any(map(is_running, started(game, engine)))


async def test_the_death_of_one_process_ends_the_program_and_the_other(game):
    async with engine_program({}, map_file=INSTALLED) as engine:
        first, second = started(game, engine)
        os.kill(second["pid"], signal.SIGKILL)
        status, log = await engine.ending()
    assert (status, log.splitlines()[-1]) == (1, "Seat 2's engine was killed by signal 9 (Killed).")
    assert not is_running(first)


async def test_a_game_that_dies_as_it_starts_is_a_crash_and_not_a_refusal(game):
    install_build(game, 80000, "#!/bin/sh\nexit 3")
    async with engine_program({}, map_file=INSTALLED) as engine:
        status, log = await engine.ending()
    assert (engine.answer, status) == (None, 1)
    assert log.endswith("engine exited with status 3.\n")


async def test_a_game_that_never_listens_is_given_up(game):
    install_build(game, 80000, "#!/bin/sh\nexec sleep 60")
    with pytest.raises(EngineLostError, match="Seat 1's engine did not listen"):
        async with real_engines(Start(0, {}, Map("Flat.SC2Map", None)), start_seconds=0.1):
            pass


REFUSALS = {
    "no map": (None, "needs a map"),
    "a map that is not installed": (MapFile(name="Hilly.SC2Map"), "The map Hilly.SC2Map is not in"),
    "a name that leaves the folder": (MapFile(name="../Maps/Flat"), "cannot be named"),
    "a map whose file is missing": (MapFile(name="Hilly", path="missing"), "No such file"),
}


@pytest.mark.parametrize(("wanted", "cause"), REFUSALS.values(), ids=REFUSALS.keys())
async def test_a_map_that_cannot_be_had_is_refused(game, wanted, cause):
    async with engine_program({}, map_file=wanted, cwd=game) as engine:
        assert cause in engine.answer.message
    assert [file.name for file in (game / "Maps").iterdir()] == ["Flat.SC2Map"]


async def test_a_missing_installation_is_refused_with_both_ways_out(tmp_path):
    async with engine_program({}, map_file=INSTALLED, environment={"SC2PATH": str(tmp_path)}) as engine:
        assert all(part in engine.answer.message for part in (str(tmp_path), "SC2PATH", "engine=stand-in"))


async def test_a_program_that_cannot_be_run_is_refused(game):
    install_build(game, 80000, LISTENER).chmod(0o644)
    async with engine_program({}, map_file=INSTALLED) as engine:
        assert "cannot be started (Permission denied)" in engine.answer.message


async def test_in_an_image_with_no_packages_the_game_starts_and_the_stand_in_says_why_not(game, tmp_path):
    shutil.copytree(GAME.path, tmp_path / "image/arena_games/starcraft")
    shutil.copy(GAME.path.parent / "__init__.py", tmp_path / "image/arena_games")
    bare = {"python_options": ["-S", "-E"], "cwd": tmp_path / "image", "map_file": INSTALLED}
    async with engine_program({}, **bare) as engine:
        assert engine.answer.type == "ready"
    async with engine_program({"engine": "stand-in"}, **bare) as engine:
        assert "engine.image" in engine.answer.message


@pytest.mark.parametrize("layout", ["Maps", "maps", "a link", "neither"])
def test_a_map_goes_where_the_game_reads_it(game, tmp_path, layout):
    if layout == "maps":
        (game / "Maps").rename(game / "maps")
    elif layout == "a link":
        (game / "maps").symlink_to("Maps")
    elif layout == "neither":
        shutil.rmtree(game / "Maps")
    assert Installation.find().provide(Map("Hilly.SC2Map", map_file(tmp_path, "hills"))) == "Hilly.SC2Map"
    assert (game / "maps/Hilly.SC2Map").read_text() == "hills"


def test_matches_at_once_each_get_their_own_map_and_replace_nothing(game, tmp_path):
    sources = [map_file(tmp_path, content) for content in ("installed", "new", "newer")] * 4
    with ThreadPoolExecutor(len(sources)) as pool:
        names = list(
            pool.map(lambda source: Installation.find().provide(Map("Flat.SC2Map", source)), sources)
        )
    assert [(game / "maps" / name).read_text() for name in names] == [source.name for source in sources]
    assert names[0] == "Flat.SC2Map"
    assert {file.name for file in (game / "Maps").iterdir()} == set(names)


def test_an_image_from_another_release_says_so():
    with pytest.raises(RefusalError, match="Rebuild the game's image"):
        Start.parse(b'{"version": 2}')
