import json
import subprocess

import httpx
import pytest

from tests.support.command_line import ARENACTL, arenactl, assert_one_line, environment, free_port


def test_the_cache_serves_with_its_key_and_stops_cleanly(tmp_path):
    (tmp_path / "key").write_bytes(b"\xef\xbb\xbfsixteen-letters!\r\n")
    variables = environment(ARENA_CACHE_KEY_FILE=tmp_path / "key", ARENA_CACHE_DIR=tmp_path / "cache")
    with subprocess.Popen(
        [*ARENACTL, "cache", "--port", "0"], env=variables, stderr=subprocess.PIPE
    ) as cache:
        try:
            url = json.loads(cache.stderr.readline())["url"]
            key = {"Authorization": "Bearer sixteen-letters!"}
            assert httpx.post(
                f"{url}/v1/owners/x/files", content=b"x", headers=key, trust_env=False
            ).is_success
        finally:
            cache.terminate()
    assert cache.returncode == 0


@pytest.mark.parametrize(
    ("variables", "word"), [({}, "ARENA_CACHE_KEY_FILE"), ({"ARENA_CACHE_SIZE": "16 GB"}, "ARENA_CACHE_SIZE")]
)
def test_a_cache_that_is_set_up_wrongly_says_so(variables, word):
    assert_one_line(arenactl("cache", **variables), 2, word)


def test_the_cache_opens_its_legacy_port_when_asked(tmp_path):
    (tmp_path / "key").write_text("sixteen-letters!")
    variables = environment(
        ARENA_CACHE_KEY_FILE=tmp_path / "key",
        ARENA_CACHE_DIR=tmp_path / "cache",
        ARENA_CACHE_LEGACY_PORT=free_port(),
        ARENA_CACHE_LEGACY_ORIGINS="http://127.0.0.1:9000, https://127.0.0.1",
    )
    with subprocess.Popen(
        [*ARENACTL, "cache", "--port", "0"], env=variables, stderr=subprocess.PIPE
    ) as cache:
        try:
            port = json.loads(cache.stderr.readline())["legacy_port"]
            reply = httpx.post(f"http://127.0.0.1:{port}/hash", files={"file": b"a"}, trust_env=False)
            assert reply.text == "0cc175b9c0f1b6a831c399e269772661"
        finally:
            cache.terminate()
    assert cache.returncode == 0


@pytest.mark.parametrize(
    ("port", "origins", "word"),
    [
        ("8082", "", "ARENA_CACHE_LEGACY_ORIGINS"),
        ("8082", "http://127.0.0.1/bucket", "no path"),
        ("70000", "http://127.0.0.1", "ARENA_CACHE_LEGACY_PORT"),
        ("the main port", "http://127.0.0.1", "--host or ARENA_CACHE_LEGACY_PORT"),
    ],
)
def test_a_legacy_port_that_is_set_up_wrongly_says_so(tmp_path, port, origins, word):
    (tmp_path / "key").write_text("sixteen-letters!")
    main_port = free_port()
    variables = {
        "ARENA_CACHE_KEY_FILE": tmp_path / "key",
        "ARENA_CACHE_DIR": tmp_path / "cache",
        "ARENA_CACHE_LEGACY_PORT": main_port if port == "the main port" else port,
        "ARENA_CACHE_LEGACY_ORIGINS": origins,
    }
    assert_one_line(arenactl("cache", "--port", main_port, **variables), 2, word)


def test_an_operator_with_no_cluster_says_so(tmp_path):
    done = arenactl(
        "operator", KUBECONFIG=tmp_path / "none", KUBERNETES_SERVICE_HOST="", ARENA_NAMESPACE="arena"
    )
    assert_one_line(done, 2, "KUBECONFIG")


@pytest.mark.parametrize(
    ("arguments", "said", "also_unneeded"),
    [
        ("--help", "Play one match between bots", {"pydantic", "rich"}),
        ("play Random Random --game=chess --set=maxPlies=2", "Tie", set()),
    ],
)
def test_a_quick_command_loads_no_library_that_it_does_not_need(arguments, said, also_unneeded):
    done = arenactl(*arguments.split(), PYTHONPROFILEIMPORTTIME=1)
    loaded = {line.split()[-1].partition(".")[0] for line in done.stderr.splitlines()}
    assert (done.returncode, said in done.stdout, "typer" in loaded) == (0, True, True)
    assert not {"aiohttp", "django", "httpx", "kopf", "kubernetes", *also_unneeded} & loaded


def test_a_shell_is_offered_the_commands():
    asking = {"_PYTHON _M ARENACTL_COMPLETE": "complete_bash", "COMP_WORDS": "arenactl p", "COMP_CWORD": 1}
    assert arenactl(**asking).stdout.split() == ["prepare", "play", "pack", "pause"]


def test_a_gateway_that_allows_no_model_says_so(tmp_path):
    (tmp_path / "key").write_text("sixteen-letters!")
    done = arenactl("gateway", ARENA_GATEWAY_KEY_FILE=tmp_path / "key", OPENAI_API_KEY="unused")
    assert_one_line(done, 2, "ARENA_GATEWAY_MODELS")
