import json
import shutil

import pytest

from arena_core.errors import InputError
from arena_operator.local.records import FileRecords

from tests.support.matches import STORED_MATCH, a_match


def holds_all_of(new, old):
    if isinstance(old, dict):
        return all(key in new and holds_all_of(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    return new == old


async def test_a_record_of_format_version_1_opens_whole(tmp_path):
    shutil.copy(STORED_MATCH, tmp_path / "ladder-812.json")
    [match] = await FileRecords(tmp_path).all()
    assert holds_all_of(match.to_wire(), json.loads(STORED_MATCH.read_text()))


async def test_a_name_is_taken_once_and_deleted_only_by_its_holder(tmp_path):
    records = FileRecords(tmp_path)
    first = await records.create(a_match())
    assert await records.create(a_match()) == first
    await records.delete(first)
    second = await records.create(a_match())
    await records.delete(first)
    assert await records.all() == [second]


async def test_a_damaged_record_is_named_and_left_alone(tmp_path):
    (tmp_path / "match-1.json").write_text("{")
    with pytest.raises(InputError, match=r"match-1\.json is damaged"):
        await FileRecords(tmp_path).all()
    assert (tmp_path / "match-1.json").exists()
