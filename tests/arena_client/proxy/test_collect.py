import io
import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_client.bot_zip import unpack_data
from arena_client.proxy import collect
from arena_client.proxy.logs import CappedLog

from tests.support.bot_zips import contents
from tests.support.proxy import texts_in

NOBODY = 65534


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def collected(folder, how=collect.collect_data, limit_bytes=100):
    notes, archive = [], folder.with_suffix(".zip")
    how(folder, archive, limit_bytes, notes)
    return texts_in(archive), notes


@contextmanager
def without_root():
    """Root can read every file."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


def test_what_cannot_be_read_is_skipped_and_listed():
    notes, archive = [], io.BytesIO()
    with without_root(), TemporaryDirectory() as root:
        folder = fill(Path(root, "data"), {"open": "1", "shut": "2", "vault/file": "3"})
        (folder / "shut").chmod(0)
        (folder / "vault").chmod(0)
        collect.collect_data(folder, archive, 100, notes)
    assert texts_in(archive) == {"open": "1"}
    assert [note.partition(":")[0] for note in notes] == ["Skipped 'data/shut'", "Skipped 'data/vault'"]


@pytest.mark.parametrize("link", ["data", "data/inner"])
def test_a_link_to_a_folder_is_not_followed(tmp_path, link):
    (tmp_path / link).parent.mkdir(exist_ok=True)
    (tmp_path / link).symlink_to(fill(tmp_path / "opponent", {"plans": "secret"}))
    assert collected(tmp_path / "data") == ({}, [f"Skipped '{link}': it is a link, or cannot be read."])


@pytest.mark.parametrize(
    "name",
    ["\\rooted", "..\\out", "two\nlines", "\udcff", "deep/" * 40 + "file", f"{'x' * 250}/" * 5 + "file"],
)
def test_a_name_that_would_spoil_the_next_match_is_skipped(tmp_path, name):
    _, notes = collected(fill(tmp_path / "data", {name: "bad", "dossier/é": "good"}))
    unpack_data(tmp_path / "data.zip", tmp_path / "next", max_bytes=100)
    assert contents(tmp_path / "next") == {"dossier/é": b"good"}
    assert [note.isprintable() for note in notes] == [True]


@pytest.mark.parametrize(("limit", "is_fit"), [(4, True), (3, False)])
def test_files_and_folders_are_counted(tmp_path, monkeypatch, limit, is_fit):
    monkeypatch.setattr(collect, "MAX_ENTRIES", limit)
    folder = fill(tmp_path / "data", {"a": "", "b/c": "", "b/d": ""})
    assert collect.collect_data(folder, tmp_path / "data.zip", 100, []) is is_fit


def test_unchanged_data_gives_the_same_bytes(tmp_path):
    collected(fill(tmp_path / "first", {"a": "1", "b": "2"}))
    os.utime(fill(tmp_path / "second", {"b": "2", "a": "1"}) / "a", (10**9, 10**9))
    collected(tmp_path / "second")
    assert (tmp_path / "first.zip").read_bytes() == (tmp_path / "second.zip").read_bytes()


def test_logs_are_bounded_as_a_whole(tmp_path):
    folder = fill(tmp_path / "logs", {str(number): "x" * 200 for number in range(10)})
    files, notes = collected(folder, collect.collect_logs)
    assert list(files) == list("01234567")
    assert notes == ["logs/ is over 800 bytes, so the rest of it was left out."]


def test_our_logs_give_way_to_the_bots_own_names(tmp_path):
    own = {"launch.log": "own", "stderr.log/inner": "own"}
    collected(fill(tmp_path / "logs", own), collect.collect_logs)
    collect.add_files(tmp_path / "logs.zip", {"launch.log": b"ours", "stderr.log": b"ours"})
    assert texts_in(tmp_path / "logs.zip") == {**own, "_launch.log": "ours", "_stderr.log": "ours"}


@given(st.lists(st.binary(max_size=12), max_size=6))
def test_a_capped_log_keeps_head_and_tail_however_it_is_written(chunks):
    log, whole = CappedLog(10), b"".join(chunks)
    for chunk in chunks:
        log.write(chunk)
    cut = b"%b\n[%d bytes left out]\n%b" % (whole[:5], len(whole) - 10, whole[-5:])
    assert bytes(log) == (whole if len(whole) <= 10 else cut)
