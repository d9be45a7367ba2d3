import os
import zipfile

import pytest

from arena_client.bot_zip import BadBotZipError, pack_folder, unpack_bot
from arena_core.bots import BotType

from tests.support.bot_zips import Link, contents


@pytest.fixture
def folder(tmp_path):
    for name in ("run.py", "bin/tool", ".git/config", "bin/__pycache__/x.pyc", "env/pyvenv.cfg", "env/x.py"):
        file = tmp_path / "bot" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(name)
    return tmp_path / "bot"


def test_tool_folders_are_left_out_and_empty_ones_kept(folder, tmp_path):
    (folder / "data").mkdir()
    os.mkfifo(folder / "pipe")
    pack_folder(folder, tmp_path / "bot.zip")
    with zipfile.ZipFile(tmp_path / "bot.zip") as archive:
        assert archive.namelist() == ["bin/", "bin/tool", "data/", "run.py"]


def test_the_same_files_give_the_same_bytes_even_beside_their_own_zip(folder):
    pack_folder(folder, folder / "bot.zip")
    first = (folder / "bot.zip").read_bytes()
    os.utime(folder / "run.py", (0, 0))
    (folder / "run.py").chmod(0o600)
    pack_folder(folder, folder / "bot.zip")
    assert (folder / "bot.zip").read_bytes() == first


def test_execute_bits_and_inner_links_survive_and_outer_links_become_copies(folder, tmp_path):
    (tmp_path / "common").mkdir()
    (tmp_path / "common/book").write_text("e4")
    (folder / "lib").symlink_to("../common")
    (folder / "tool").symlink_to(folder / "bin/tool")
    (folder / "bin/tool").chmod(0o700)

    pack_folder(folder, tmp_path / "bot.zip")
    unpack_bot(tmp_path / "bot.zip", tmp_path / "out", name="bot", bot_type=BotType.PYTHON, max_bytes=99)

    assert contents(tmp_path / "out") == {
        "run.py": b"run.py",
        "bin/tool": b"bin/tool",
        "tool": Link("bin/tool"),
        "lib/book": b"e4",
    }
    assert os.access(tmp_path / "out/tool", os.X_OK)


@pytest.mark.parametrize(("target", "cause"), [("..", "holds it"), ("../gone", "No such file")])
def test_a_bad_link_is_explained_and_the_old_zip_stays(folder, tmp_path, target, cause):
    (tmp_path / "bot.zip").write_text("old")
    (folder / "link").symlink_to(target)
    with pytest.raises(BadBotZipError, match=f"'link'.*{cause}"):
        pack_folder(folder, tmp_path / "bot.zip")
    assert (tmp_path / "bot.zip").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bot", "bot.zip"]
