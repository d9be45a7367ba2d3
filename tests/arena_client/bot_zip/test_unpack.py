import gzip
import os
import random
import struct
import subprocess
import tracemalloc
import zipfile
import zlib
from contextlib import suppress

import inflate64
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena_client.bot_zip import BadBotZipError, check_bot, detect_type, unpack_bot, unpack_data
from arena_client.bot_zip.compression import CHUNK_BYTES, ZIP_DEFLATE64
from arena_core.bots import BotType

from tests.support.bot_zips import Link, contents, make_zip, patch_index

CLEAN = {"run.py": b"import lib.util\n", "lib/util.py": b"X = 1\n"}
SCRIPT = b"#!/bin/sh\necho ready\n"
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, ZIP_DEFLATE64, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
FLAGS, METHOD, CRC, PACKED_SIZE, SIZE = 8, 10, 16, 20, 24  # Offsets in an index entry.


def elf(machine):
    return b"\x7fELF".ljust(18, b"\0") + struct.pack("<H", machine)


def under(prefix):
    return {prefix + name: content for name, content in CLEAN.items()}


def compressed(path, content, method):
    if method != ZIP_DEFLATE64:
        return make_zip(path, {"run.py": content}, method)
    deflater = inflate64.Deflater()
    make_zip(path, {"run.py": deflater.deflate(content) + deflater.flush()}, zipfile.ZIP_STORED)
    for offset, value in {METHOD: method, CRC: zlib.crc32(content), SIZE: len(content)}.items():
        patch_index(path, offset, struct.pack("<H" if offset == METHOD else "<L", value))
    return path


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "bot.zip"


def unpack(archive, name="Bot", bot_type=BotType.PYTHON, max_bytes=2**27):
    folder = archive.parent / "seat" / "bot"
    unpack_bot(archive, folder, name=name, bot_type=bot_type, max_bytes=max_bytes)
    return folder


def refusal(archive, name="Bot", bot_type=BotType.PYTHON, max_bytes=2**27):
    with pytest.raises(BadBotZipError) as unpacked:
        unpack(archive, name, bot_type, max_bytes)
    with pytest.raises(BadBotZipError) as checked:
        check_bot(archive, name=name, bot_type=bot_type, max_bytes=max_bytes)
    message = str(unpacked.value)
    assert message == str(checked.value)
    assert unpacked.value.reason == "BadBotZip"
    assert message.isprintable()
    assert len(message) < 400
    assert str(archive.parent) not in message
    return message


def peak_bytes_to_check(archive):
    tracemalloc.start()
    try:
        check_bot(archive, name="Bot", bot_type=BotType.PYTHON)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


MENDED = {
    "one enclosing folder": under("bot-main/"),
    "three enclosing folders": under("a/b c/d/"),
    "a folder and paperwork": {**under("bot/"), "README.md": b"", ".idea/x.xml": b"", ".git/run.py": b""},
    "a folder beside a venv": {**under("bot/"), "env/pyvenv.cfg": b"", "env/run.py": b""},
    "Finder's litter": {**under("bot/"), "__MACOSX/bot/._run.py": b"x", "bot/.DS_Store": b"x"},
    "dot and slash": {"./": b"", **under("./")},
    "a slash before every name": under("/"),
    "backslashes": {
        "bot\\lib\\": b"",
        "bot\\run.py": CLEAN["run.py"],
        "bot\\lib\\util.py": CLEAN["lib/util.py"],
    },
    "an outdated duplicate": [("run.py", b"old"), *CLEAN.items()],
}


@pytest.mark.parametrize("members", MENDED.values(), ids=MENDED)
def test_an_untidy_zip_unpacks_like_a_clean_one(archive, members):
    assert contents(unpack(make_zip(archive, members))) == CLEAN


REFUSED = {
    "a parent path": ({**CLEAN, "../x": b""}, "outside"),
    "a parent path in backslashes": ({**CLEAN, "a\\..\\..\\x": b""}, "outside"),
    "an absolute path": ({**CLEAN, "/tmp/x": b""}, "outside"),
    "an absolute link": ({**CLEAN, "x": Link("/tmp")}, "symbolic link"),
    "a link that climbs out": ({**CLEAN, "lib/x": Link("../../y")}, "symbolic link"),
    "a link out of the enclosing folder": ({**under("bot/"), "bot/x": Link("../y")}, "symbolic link"),
    "a file below a link": ({**CLEAN, "x": Link("lib"), "x/y": b""}, "as a folder, and also"),
    "the same in another case": ({**CLEAN, "X": Link("lib"), "x/y": b""}, "as a folder, and also"),
    "a file below a file": ({**CLEAN, "run.py/y": b""}, "as a folder, and also"),
    "a link for data": ({**CLEAN, "data": Link("lib")}, "its folder 'data'"),
    "a file for logs": ({**CLEAN, "logs": b""}, "its folder 'logs'"),
    "an entry point that is a loop": ({"run.py": Link("run.py")}, "leads to no file"),
    "an entry point left in LFS": ({"run.py": b"version https://git-lfs.example/v1"}, "git lfs pull"),
    "an endless name": ({**CLEAN, "\n\x1b" * 200: b""}, "\\n\\x1b"),
    "a bottomless path": ({**CLEAN, "a/" * 65: b""}, "64 levels"),
    "two bots": ({**under("old/"), **under("new/")}, "'new/run.py' and 'old/run.py'"),
    "a helper that is not the bot": ({"main.py": b"", "tools/run.py": b""}, "'main.py' outside"),
    "no entry point": ({"main.py": b""}, "no 'run.py'"),
    "only folders": ({"bot/": b""}, "empty"),
}


@pytest.mark.parametrize(("members", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_zip_is_refused_before_anything_is_written(archive, members, cause):
    assert cause in refusal(make_zip(archive, members))
    assert list(archive.parent.iterdir()) == [archive]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "0 bytes"),
        (gzip.compress(b"x", mtime=0), "gzip"),
        (b"x" * 257 + b"ustar", "tar archive"),
        (b"PK\x03\x04 and no more", "cut short"),
        (b"version https://git-lfs.example/v1", "LFS"),
        (b"<html>", "not a zip"),
    ],
)
def test_a_file_that_is_no_zip_is_told_apart(archive, content, cause):
    archive.write_bytes(content)
    assert cause in refusal(archive)


def test_a_missing_zip_is_explained(archive):
    assert "No such file" in refusal(archive)


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (FLAGS, b"\x01", "password"),
        (METHOD, b"\x62", "method 98"),
        (CRC, b"1234", "'lib/util.py' fails its checksum"),
        (SIZE, b"\x02", "checksum"),
        (SIZE, b"\x7f", "checksum"),
        (PACKED_SIZE, b"\xff\xff", "overlap"),
    ],
)
def test_a_member_that_cannot_be_read_is_explained(archive, offset, value, cause):
    assert cause in refusal(patch_index(make_zip(archive, CLEAN), offset, value))


def test_the_size_limit_is_exact_and_stated(archive):
    make_zip(archive, {"run.py": bytes(2048)})
    assert "limit of 1 KiB" in refusal(archive, max_bytes=1024)
    assert "limit" in refusal(archive, max_bytes=2047)
    assert contents(unpack(archive, max_bytes=2048)) == {"run.py": bytes(2048)}


def test_too_many_members_are_refused(archive):
    one = make_zip(archive, {"run.py": b""}).read_bytes()
    start, end = one.index(b"PK\x01\x02"), one.index(b"PK\x05\x06")
    index = one[start:end] * 100_001
    archive.write_bytes(one[:start] + index + one[end : end + 12] + struct.pack("<LLH", len(index), start, 0))
    assert "100,000" in refusal(archive)


def test_folders_that_are_only_implied_count_as_members(archive):
    make_zip(archive, {**CLEAN, **{f"{n}/{'a/' * 60}x": b"" for n in range(1700)}})
    with pytest.raises(BadBotZipError, match="100,000"):
        unpack(archive)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_round_trips(archive, method):
    content = random.Random(0).randbytes(CHUNK_BYTES + 5) + bytes(3 * CHUNK_BYTES)
    assert contents(unpack(compressed(archive, content, method))) == {"run.py": content}


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_member_is_never_whole_in_memory(archive, method):
    size_bytes = 24 * 2**20
    compressed(archive, bytes(size_bytes), method)
    assert peak_bytes_to_check(archive) < size_bytes * 0.7


def test_deflate64_input_is_not_hoarded(archive):
    compressed(archive, random.Random(0).randbytes(2**21), ZIP_DEFLATE64)
    assert peak_bytes_to_check(archive) < 2**20


@pytest.mark.parametrize(
    ("stored", "meant"), [("de\u0301but".encode(), "d\u00e9but"), ("Weiß".encode("cp437"), "Weiß")]
)
def test_a_name_with_no_stated_encoding_is_read_as_meant(archive, stored, meant):
    placeholder = "@" * len(stored)
    make_zip(archive, {**CLEAN, placeholder: b"book"})
    archive.write_bytes(archive.read_bytes().replace(placeholder.encode(), stored))
    assert (unpack(archive) / meant).read_bytes() == b"book"


def test_a_unicode_name_beside_a_code_page_name_is_preferred(archive):
    field = struct.pack("<BL", 1, zlib.crc32(b"__.txt")) + "开局.txt".encode()
    info = zipfile.ZipInfo("__.txt")
    info.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(make_zip(archive, CLEAN), "a") as zip_file:
        zip_file.writestr(info, b"book")
    assert (unpack(archive) / "开局.txt").read_bytes() == b"book"


STARTABLE = {
    "no modes": ("Bot", {"Bot": b"#!/bin/sh\nexec bin/search\n", "bin/search": SCRIPT}),
    "Windows line ends": ("Bot", {"Bot": SCRIPT.replace(b"\n", b"\r\n")}),
    "a line end across chunks": ("Bot", {"Bot": b"#!/bin/sh\r\necho ready".ljust(CHUNK_BYTES - 1) + b"\r\n"}),
    "a byte order mark": ("Bot", {"Bot": b"\xef\xbb\xbf" + SCRIPT}),
    "another case": ("Bot", {"bot": SCRIPT}),
    "a folder named like the bot": ("Bot", {"Bot/": b"", "Bot/Bot": SCRIPT}),
    "links": ("Bot", {"Bot": Link("now/bot"), "now": Link("v2"), "v2/bot": SCRIPT}),
    "a bot that lives in its venv": ("Bot", {"env/pyvenv.cfg": b"", "env/Bot": SCRIPT}),
    "a name like an option": ("-x", {"-x": SCRIPT}),
    "a venv's links": (
        "Bot",
        {"Bot": SCRIPT, "env/pyvenv.cfg": b"", "env/bin/python": Link("/usr/bin/python3")},
    ),
}


@pytest.mark.parametrize(("name", "members"), STARTABLE.values(), ids=STARTABLE)
def test_a_native_bot_starts(archive, name, members):
    folder = unpack(make_zip(archive, members), name, BotType.CPPLINUX)
    assert subprocess.check_output(BotType.CPPLINUX.command(name), cwd=folder) == b"ready\n"


@pytest.mark.parametrize(
    ("program", "cause"), [(b"MZ\x90", "Windows"), (elf(243), "riscv64"), (b"int main() {}", "neither")]
)
def test_a_program_that_cannot_run_here_is_refused(archive, program, cause):
    assert cause in refusal(make_zip(archive, {"Bot": program}), bot_type=BotType.CPPLINUX)


@pytest.mark.parametrize("name", ["..", ".", "../Bot"])
def test_a_name_that_is_a_path_starts_nothing(archive, name):
    assert "has no" in refusal(make_zip(archive, {"Bot": SCRIPT}), name, BotType.CPPLINUX)
    assert contents(unpack(make_zip(archive, CLEAN), name)) == CLEAN


def test_modes_are_reduced_to_plain_or_executable(archive):
    assert (unpack(make_zip(archive, CLEAN, mode=0o106500)) / "run.py").stat().st_mode == 0o100755
    assert (unpack(make_zip(archive, CLEAN, mode=0o100400)) / "run.py").stat().st_mode == 0o100644


def test_an_existing_folder_is_filled_and_otherwise_left_alone(archive, tmp_path):
    folders = [tmp_path / "seat/bot" / name for name in ("", "data", "logs")]
    for folder in folders:
        folder.mkdir(0o770, parents=True)
    before = [folder.stat()[:2] for folder in folders]

    unpack(make_zip(archive, {"./": b"", **CLEAN, "data/": b"", "data/book": b"e4"}))

    assert [folder.stat()[:2] for folder in folders] == before
    assert contents(folders[0]) == {**CLEAN, "data/book": b"e4"}


def test_types_are_detected_in_the_ladders_order(archive):
    files = ["run.py", "Bot.dll", "Bot.jar", "Bot.js", "Bot.exe", "Bot"]
    detected = [detect_type(make_zip(archive, dict.fromkeys(files[n:], b"")), "Bot") for n in range(6)]
    assert detected == ["python", "dotnetcore", "java", "nodejs", "cppwin32", "cpplinux"]


def test_a_script_in_a_subfolder_does_not_decide_the_type(archive):
    assert detect_type(make_zip(archive, {"tools/run.py": b"", "Bot": SCRIPT}), "Bot") is BotType.CPPLINUX


@pytest.mark.parametrize(("file", "content"), [("fish-1.5", elf(62)), ("fish-1.5.jar", b"PK")])
def test_with_no_entry_point_a_lone_program_is_suggested(archive, file, content):
    with pytest.raises(BadBotZipError) as refused:
        detect_type(make_zip(archive, {f"x/{file}": content, "x/notes.txt": b"hello"}), "Bot")
    assert "'run.py', 'Bot.dll', 'Bot.jar', 'Bot.js', 'Bot.exe' or 'Bot'" in str(refused.value)
    assert "name the bot 'fish-1.5'" in str(refused.value)


def test_bot_data_is_laid_over_what_was_shipped_and_is_not_mended(archive, tmp_path):
    data = tmp_path / "data"
    unpack_data(
        make_zip(archive, {"kept": b"1", "a/old": b"1", "a/b": b"1", "a/c/d": b"1"}), data, max_bytes=99
    )
    stored = {"a/old": b"#!x\r\n", "a/b/now a folder": b"2", "a/c": b"2"}
    unpack_data(make_zip(archive, stored), data, max_bytes=99)
    assert contents(data) == {"kept": b"1", **stored}


def test_empty_bot_data_is_no_data(archive, tmp_path):
    unpack_data(make_zip(archive, {}), tmp_path / "data", max_bytes=0)
    archive.write_bytes(b"")
    unpack_data(archive, tmp_path / "data", max_bytes=0)
    assert list((tmp_path / "data").iterdir()) == []


def test_bot_data_has_a_size_limit(archive, tmp_path):
    with pytest.raises(BadBotZipError, match="limit of 3 bytes"):
        unpack_data(make_zip(archive, {"x": b"1234"}), tmp_path / "data", max_bytes=3)


@pytest.mark.parametrize(("link", "target"), [("data", ""), ("data/a", ""), ("data/a/a", "a")])
def test_bot_data_is_never_written_through_a_link(archive, tmp_path, link, target):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "a").write_bytes(b"mine")
    (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / link).symlink_to(outside / target)

    unpack_data(make_zip(archive, {"a/a": b"theirs"}), tmp_path / "data", max_bytes=99)

    assert contents(outside) == {"a": b"mine"}
    assert contents(tmp_path / "data") == {"a/a": b"theirs"}


def paths(*parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


@given(
    st.lists(st.tuples(paths("a", "b", "c", "d\\a"), st.just(b"x") | paths("a", "b", ".", "..").map(Link)))
)
def test_no_tangle_of_links_leads_outside(tmp_path_factory, members):
    archive = make_zip(tmp_path_factory.mktemp("tangle") / "bot.zip", [*CLEAN.items(), *members])
    folder = archive.parent.resolve() / "seat/bot"
    with suppress(BadBotZipError):
        unpack(archive)
    for path in set(contents(archive.parent)) - {"bot.zip"}:
        assert f"{os.path.realpath(archive.parent / path)}/".startswith(f"{folder}/")


@pytest.mark.parametrize("method", METHODS)
def test_random_damage_is_refused_or_harmless(archive, method):
    content, dice = b"print('hello')\n" * 40, random.Random(method)
    intact = compressed(archive, content, method).read_bytes()
    for _ in range(300):
        damaged = bytearray(intact)
        for _ in range(dice.randint(1, 3)):
            damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        archive.write_bytes(damaged)
        with suppress(BadBotZipError):
            assert (unpack(archive) / "run.py").read_bytes() == content
