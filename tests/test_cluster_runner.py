"""tests/cluster/run, with stand-ins for the tools that it calls."""

import os
import subprocess

from tests.support.outside import REPOSITORY


def calls_made(folder, **variables):
    for tool in ("docker", "kind", "kubectl"):
        (folder / tool).write_text(f'#!/bin/sh\necho {tool} "$@"\n')
        (folder / tool).chmod(0o755)
    done = subprocess.run(
        [REPOSITORY / "tests/cluster/run", "sh", "-c", 'echo tests "$TEST_KUBECONFIG" "$TEST_IMAGE"; exit 7'],
        env={
            "PATH": f"{folder}:{os.defpath}",
            "KUBECONFIG": "production",
            "TMPDIR": str(folder),
            **variables,
        },
        capture_output=True,
        text=True,
    )
    assert done.returncode == 7
    assert "production" not in done.stdout
    return [line.split() for line in done.stdout.splitlines()]


def test_by_default_a_kind_cluster_is_made_and_then_removed_even_if_the_tests_fail(tmp_path):
    build, *_, create, load, tests, delete = calls_made(tmp_path)
    assert [call[1] for call in (build, create, load, delete)] == ["build", "create", "load", "delete"]
    assert tests[1] == create[create.index("--kubeconfig") + 1] == delete[-1]


def test_a_named_cluster_gets_the_image_pushed_and_is_left_standing(tmp_path):
    assert calls_made(tmp_path, TEST_KUBECONFIG="named", TEST_IMAGE="ours:1") == [
        [
            *("docker", "build", "--tag", "ours:1", "--build-arg"),
            *("BOT_PACKAGES=burnysc2", "open-spiel", "ale-py", "multi-agent-ale-py", "."),
        ],
        ["docker", "build", "--tag", "ours:1-nim", "arenactl/authors/engines/template"],
        ["docker", "build", "--tag", "ours:1-kaggle", "arena_games/kaggle"],
        *(["docker", "push", image] for image in ("ours:1", "ours:1-nim", "ours:1-kaggle")),
        ["tests", "named", "ours:1"],
    ]
