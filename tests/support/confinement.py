"""Hostile bots, and machines that can or cannot confine them."""

import json
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from bot_controller import landlock

EVERYTHING = ["files", "ipc", "network", "syscalls"]
needs_landlock = pytest.mark.skipif(
    landlock.abi() < landlock.SCOPES_ABI, reason="This kernel has no Landlock of Linux 6.12 or later."
)
# Put before a command, it runs that as on a kernel that has no Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    """
import errno, os, sys
from bot_controller import kernel, seccomp
kernel.give_up_privileges()
seccomp.install([seccomp.Rule("landlock_create_ruleset", seccomp.FAIL | errno.ENOSYS)])
os.execv(sys.argv[1], sys.argv[1:])
""",
]


def probing(script):
    """A bot's source, in which `script` can use the probes."""
    return f"{Path(__file__).with_name('probes.py').read_text()}\n{dedent(script)}\n"


def outcomes(logs):
    assert "probes.json" in logs, logs
    return json.loads(logs["probes.json"])
