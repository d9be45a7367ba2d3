import asyncio
import inspect
import subprocess
import sys
import tempfile

import pytest

from arena_core.errors import OutageError
from arena_operator.cluster import operator
from arena_operator.scratch import scratch_folder, sweep_scratch_folders

DIES_WITH_ONE = """
import os
from arena_operator.scratch import scratch_folder
with scratch_folder() as folder:
    (folder / "file").touch()
    os._exit(0)
"""


def test_a_sweep_removes_the_folder_of_a_killed_command_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    subprocess.run([sys.executable, "-c", DIES_WITH_ONE], check=True)
    assert len(list(tmp_path.glob("*/file"))) == 1
    with scratch_folder() as in_use:
        sweep_scratch_folders()
        assert set(tmp_path.iterdir()) == {in_use, in_use.with_suffix(".lock")}
    assert list(tmp_path.iterdir()) == []


def test_an_operator_that_starts_again_removes_what_it_was_delivering(tmp_path, monkeypatch):
    def no_cluster(_):
        raise OutageError("NoCluster", "There is none.")

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(operator, "connected", no_cluster)
    subprocess.run([sys.executable, "-c", DIES_WITH_ONE], check=True)
    with pytest.raises(OutageError):
        asyncio.run(
            operator.run_operator(**dict.fromkeys(inspect.signature(operator.run_operator).parameters))
        )
    assert list(tmp_path.iterdir()) == []
