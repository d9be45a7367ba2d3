"""`arenactl broadcast`, with real Chromium, ffmpeg and nginx."""

import json
import subprocess
import sys
from contextlib import ExitStack, suppress
from itertools import pairwise

import httpx
import psutil
import pytest
import yaml

from arena_games.missile_combat.rules import MissileCombat
from arenactl.broadcast.destination import Destination

from tests.arena_server.conftest import arena, referee, server, server_variables
from tests.support.command_line import ARENACTL, arenactl, assert_one_line, environment, free_port
from tests.support.json_games import example, play
from tests.support.ladder import plain_bots
from tests.support.outside import program
from tests.support.rtmp import RtmpServer
from tests.support.waiting import eventually
from tests.support.website import finish_with_files

# isort: split
from arena_server.models import Game
from arena_server.staff.competitions import add_competition

__all__ = ["arena", "referee", "server", "server_variables"]
pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

KEY = "live_123_SeCrEtKeY"
SMALL = ["--size", "480x270", "--rate", "5", "--no-sandbox"]


def finish(referee, game, replay):
    add_competition("Cup", plain_bots("AB"), round_limit=1)
    Game.objects.update(name=game)
    return finish_with_files(referee, referee.claim(), replay=replay.encode()).pk


def battle(ticks):
    bots = [example("missile-combat", name) for name in ("Random", "Gunner")]
    return play(MissileCombat, bots, maxTicks=ticks, health=10_000).end.replay


def streams_of(source):
    command = [
        program("ffprobe"),
        "-v",
        "error",
        "-analyzeduration",
        "1M",
        "-show_streams",
        "-of",
        "json",
        source,
    ]
    found = json.loads(subprocess.run(command, capture_output=True, timeout=120).stdout).get("streams", [])
    return {stream["codec_name"]: stream for stream in found}


def movements_in(source, seconds):
    """How many of its frames differ from the one before by more than compression would make them."""
    command = [program("ffmpeg"), "-v", "error", "-analyzeduration", "3M", "-i", source, "-t", str(seconds)]
    command += ["-an", "-vf", "crop=iw*0.6:ih:0:0,scale=96:90", "-pix_fmt", "gray", "-f", "rawvideo", "-"]
    video = subprocess.run(command, capture_output=True, timeout=120).stdout
    frames = [video[at : at + 96 * 90] for at in range(0, len(video), 96 * 90)]
    pairs = pairwise(frames)
    return sum(max(abs(a - b) for a, b in zip(*pair, strict=True)) > 30 for pair in pairs)


def test_a_broadcast_shows_a_moving_match_through_a_restart_of_either_end_and_hides_its_key(
    arena, referee, tmp_path
):
    program("chromium")
    finish(referee, "missile-combat", battle(150))
    url, rtmp, log = f"http://127.0.0.1:{free_port()}", RtmpServer(tmp_path), tmp_path / "log"
    source = f"{rtmp.address}/{KEY}"

    def running(stack, *arguments, **options):
        process = stack.enter_context(subprocess.Popen([*ARENACTL, *map(str, arguments)], **options))
        stack.callback(process.terminate)
        return process

    def start_arena(stack):
        running(stack, "server", "--dir", arena.folder, "--port", httpx.URL(url).port, env=environment())

    def is_moving():
        return movements_in(source, 3) >= 3

    with ExitStack() as stack, ExitStack() as first_arena:
        # It begins with neither end there.
        options = {
            "env": environment(ARENA_STREAM_KEY=f"{KEY}\n"),
            "stderr": stack.enter_context(log.open("w")),
        }
        sender = running(stack, "broadcast", "--arena", url, "--to", rtmp.address, *SMALL, **options)
        eventually(lambda: "the page is not shown" in log.read_text(), seconds=90)
        start_arena(first_arena)
        with rtmp:
            streams = streams_of(source)
            assert (streams["h264"]["width"], streams["h264"]["pix_fmt"], "aac" in streams) == (
                480,
                "yuv420p",
                True,
            )
            eventually(is_moving, seconds=90)
            children = psutil.Process(sender.pid).children(recursive=True)
            assert "ffmpeg" in [child.name() for child in children]
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    assert KEY not in f"{child.cmdline()} {child.environ()}"
        with rtmp:
            eventually(is_moving, seconds=90)
            first_arena.close()
            eventually(lambda: movements_in(source, 2) == 0, seconds=90)
            start_arena(stack)
            eventually(is_moving, seconds=90)
            children = psutil.Process(sender.pid).children(recursive=True)

    assert (sender.returncode, "broke off" in log.read_text(), KEY in log.read_text()) == (0, True, False)
    eventually(lambda: not [each for each in children if each.is_running() and each.status() != "zombie"])


def test_one_match_becomes_an_mp4(arena, referee, tmp_path):
    program("chromium")
    number, out = finish(referee, "missile-combat", battle(40)), tmp_path / "match.mp4"
    done = arenactl("broadcast", "--arena", arena.http.base_url, "--match", number, "-o", out, *SMALL)

    assert done.returncode == 0, done.stderr
    assert float(streams_of(out)["h264"]["duration"]) >= 4
    assert movements_in(out, 60) >= 3


def test_a_games_own_command_renders_a_replay_that_no_viewer_can_show(arena, referee, tmp_path):
    def broadcast(*options, number=finish(referee, "starcraft", "the replay")):  # noqa: B008
        command = ["broadcast", "--arena", arena.http.base_url, "--match", number, "-o", "a b.mp4"]
        return arenactl(*command, *options, cwd=tmp_path)

    def game_with(*command):
        game = {"kind": "Game", "metadata": {"name": "starcraft"}, "spec": {"videoCommand": command}}
        (tmp_path / "game.yaml").write_text(yaml.safe_dump(json.loads(json.dumps(game))))
        return "--game", "game.yaml"

    copy = "import shutil, sys; shutil.copy(*sys.argv[1:])"
    assert broadcast(*game_with(sys.executable, "-c", copy, "{replay}", "{video}")).returncode == 0
    assert_one_line(broadcast(*game_with(sys.executable, "-c", "pass")), 4, "wrote no {video}")
    assert_one_line(broadcast(), 2, "videoCommand")
    assert_one_line(broadcast(number=999), 2, "no match 999")
    assert [file.read_text() for file in tmp_path.glob("*.mp4")] == ["the replay"]


@pytest.mark.parametrize(
    ("options", "variables", "words"),
    [
        (["--to", f"rtmp://127.0.0.1/live/{KEY}"], {}, "put the key in ARENA_STREAM_KEY"),
        (["--to", "rtmp://127.0.0.1/live"], {"ARENA_STREAM_KEY": "a\nrtmp_app=b"}, "no usable stream key"),
        (["--to", "rtmp://127.0.0.1/live"], {"PATH": ""}, "apt install ffmpeg"),
        (["--to", "rtmp://127.0.0.1/live", "--size", "1281x720"], {}, "even numbers"),
        (["--match", "1"], {}, "either --to, or --match with -o"),
    ],
)
def test_a_mistake_gets_one_line_without_the_key(options, variables, words):
    done = arenactl(
        "broadcast", "--arena", "http://127.0.0.1:1", *options, **{"ARENA_STREAM_KEY": KEY} | variables
    )
    assert_one_line(done, 2, words)
    assert KEY not in done.stderr


def test_a_servers_complaint_is_logged_without_the_key():
    to = Destination("rtmp://127.0.0.1/live", "live", f"{KEY}?test=1")
    assert to.without_key(f"Bad {KEY}?test=1, or {KEY}.") == "Bad [key], or [key]."
