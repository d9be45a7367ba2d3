import gzip
import io
import os
import shutil
import subprocess
import tarfile

import pytest
from typer.testing import CliRunner

from arena_core.errors import InputError
from arena_server.hosting.backups import restore
from arena_server.options import Options
from arena_server.startup import open_arena
from arenactl.commands.server import app

from tests.support.arena import manage
from tests.support.backups import contents, filled_arena
from tests.support.command_line import ARENACTL, arenactl, assert_one_line, environment
from tests.support.outside import REPOSITORY

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    filled_arena(folder)
    held = contents()
    done = arenactl("server", "backup", folder / "backup.tar", "--dir", folder / "arena")
    assert done.returncode == 0, done.stderr
    return folder, held


def test_one_command_each_way_gives_the_same_arena(first, tmp_path):
    folder, held = first
    assert (folder / "backup.tar").stat().st_mode & 0o077 == 0
    (tmp_path / "backup.tar.gz").write_bytes(gzip.compress((folder / "backup.tar").read_bytes(), 1))
    assert (
        arenactl("server", "restore", tmp_path / "backup.tar.gz", "--dir", tmp_path / "new").returncode == 0
    )
    open_arena(tmp_path / "new")
    assert contents() == held
    assert len(held["arena_server.Result"]) == 2
    assert [line["balance"] for line in held["credits.Line"]] == [500]
    assert [row["extra_data"] for row in held["socialaccount.SocialAccount"]] == [{"username": "é"}]
    assert len(held["account.EmailAddress"]) == len(held["accounts.Letter"]) == 1


def test_a_backup_of_format_1_is_restored_whole(tmp_path):
    with (REPOSITORY / "tests/stored/v1/backup.tar.xz").open("rb") as backup:
        assert restore(Options(dir=tmp_path), backup).missing == []
    held = contents()
    assert [bot["name"] for bot in held["arena_server.Bot"]] == ["A", "B", "C"]
    assert [result["type"] for result in held["arena_server.Result"]] == ["Player1Win"] * 2
    assert sum(entry["elo"] for entry in held["arena_server.Entry"]) == 3 * 1600


def test_a_release_that_counted_forfeits_only_in_finals_keeps_its_figures_and_shows_them(tmp_path):
    """d9d3d4d wrote it. In each competition's first match, Dodger did not start."""
    with (REPOSITORY / "tests/stored/v1/forfeits.tar.xz").open("rb") as backup:
        restore(Options(dir=tmp_path), backup)
    held = contents()
    assert [seat["outcome"] for seat in held["arena_server.Participation"][:4]] == [
        "loss",
        "win",
        "none",
        "none",
    ]
    assert [result["winner_id"] for result in held["arena_server.Result"]] == [2, None, 2]
    figures = [
        (row["elo"], row["losses"], row["final_losses"], row["place"]) for row in held["arena_server.Entry"]
    ]
    assert figures == [(1600, 0, 1, 2), (1600, 0, 0, 1), (1596, 1, 0, None), (1604, 0, 0, None)]
    assert [line["amount"] for line in held["credits.Line"]] == [100]
    assert [competition["entry_limit"] for competition in held["arena_server.Competition"]] == [None, None]


def test_no_restore_gives_out_a_number_that_a_client_may_still_hold(first, tmp_path):
    folder, _ = first
    numbers = []
    for name in ("once", "again"):
        with (folder / "backup.tar").open("rb") as backup:
            restore(Options(dir=tmp_path / name), backup)
        numbers += manage.add_match("A", "B")
    assert 1_000_000 < min(numbers) < max(numbers)


def test_an_arena_in_use_is_not_overwritten_and_none_is_not_backed_up(first, tmp_path):
    folder, _ = first
    with pytest.raises(InputError, match="in use"), (folder / "backup.tar").open("rb") as backup:
        restore(Options(dir=folder / "arena"), backup)
    assert_one_line(
        arenactl("server", "backup", tmp_path / "b.tar", "--dir", tmp_path / "none"), 2, "no arena"
    )
    assert list(tmp_path.iterdir()) == []


def test_a_backup_that_is_cut_short_restores_nothing_and_a_whole_one_then_does(first, tmp_path):
    folder, held = first
    whole = (folder / "backup.tar").read_bytes()
    with tarfile.open(folder / "backup.tar") as archive:
        last_file = archive.getmembers()[-2]
    for damaged in (b"not a tar", whole[:5000], whole[: last_file.offset]):
        with pytest.raises(InputError, match="not a whole backup"):
            restore(Options(dir=tmp_path), io.BytesIO(damaged))
    with pytest.raises(InputError, match="later release"):
        restore(Options(dir=tmp_path), io.BytesIO(whole.replace(b'{"version": 1}', b'{"version": 2}')))
    restore(Options(dir=tmp_path), io.BytesIO(whole))
    assert contents() == held


@pytest.mark.parametrize("is_closed", [True, False])
def test_a_refused_restore_takes_all_of_its_input_and_exits(first, is_closed):
    command = [*ARENACTL, "server", "restore", "-", "--dir", first[0] / "arena"]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.PIPE, stderr=subprocess.PIPE) as it:
        it.stdin.write(bytes(2**23))
        (it.stdin.close if is_closed else it.stdin.flush)()
        assert it.wait(60) == 2
        assert b"in use" in it.stderr.read()


def test_a_series_keeps_its_newest_and_neither_an_empty_arena_nor_a_lost_file_pushes_one_out(first, tmp_path):
    def back_up(arena):
        ran = CliRunner().invoke(
            app, ["backup", str(kept), "--keep=2", f"--dir={arena}"], catch_exceptions=False
        )
        return ran.exit_code, sorted(file.name for file in kept.iterdir())

    (kept := tmp_path / "kept").mkdir()
    old = ["arena-20200101T000000Z.tar", "arena-20200102T000000Z.tar", "arena-mine.tar"]
    for name in old:
        (kept / name).touch()
    open_arena(tmp_path / "empty")
    assert back_up(tmp_path / "empty") == (0, old)

    damaged = shutil.copytree(first[0] / "arena", tmp_path / "damaged")
    next(damaged.glob("files/*/*")).unlink()
    (kept / "incomplete-arena-20200103T000000Z.tar").touch()
    (draft := kept / ".arena-draft-killed").mkdir()
    os.utime(draft, (0, 0))
    status, (*others, incomplete) = back_up(damaged)
    assert (status, others, incomplete.startswith("incomplete-arena-2020")) == (1, old, False)

    status, (second, newest, mine) = back_up(first[0] / "arena")
    assert (status, [second, mine]) == (0, old[1:])
    with (kept / newest).open("rb") as backup:
        restore(Options(dir=tmp_path / "new"), backup)
    assert contents() == first[1]
