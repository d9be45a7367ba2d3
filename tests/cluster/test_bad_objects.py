"""Whatever the API server accepts harms only itself."""

import json
import os
import random

import pytest

from arena_core.bots import REMOTE_TYPES

from tests.support.cluster import ARENA_URL, OPERATORS, ready, resource
from tests.support.command_line import arenactl
from tests.support.odd_objects import nested, odd_object
from tests.support.waiting import eventually

pytestmark = pytest.mark.timeout(400)

ODD = {"odd": "true"}
SEATS = [{"name": "A", "image": "image"}] * 2


@pytest.fixture(autouse=True)
def _swept(cluster, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", os.environ["TEST_KUBECONFIG"])
    yield
    cluster.kubectl("delete", "arenas,games,matches,jobs,pods,secrets", "--selector=odd", "--wait=false")


def labelled(body):
    return body | {"metadata": body["metadata"] | {"labels": ODD | body["metadata"].get("labels", {})}}


def create(cluster, *bodies):
    text = "\n".join(json.dumps(labelled(body)) for body in bodies)
    # Python cannot decode the one. It can the other, but cannot copy it.
    text = text.replace('"DEEPEST"', nested(5000)).replace('"DEEP"', nested(700))
    cluster.kubectl("create", "--validate=false", "--filename=-", *cluster.as_operator(), stdin=text.encode())


def set_status(cluster, kind, name, status):
    patch = json.dumps({"status": status})
    options = ("--subresource=status", "--type=merge", "--patch", patch, *cluster.as_operator())
    cluster.kubectl("patch", kind, name, *options)


def stalled(cluster, kind, name):
    """By JSONPath, since Python cannot read every such object."""
    path = '--output=jsonpath={.status.conditions[?(@.type=="Stalled")].message}'
    return eventually(lambda: cluster.kubectl("get", kind, name, path), 40)


def assert_all_else_goes_on(cluster, seat, name):
    """Through a change of leader too, since the next one meets all that is stored."""
    cluster.kubectl("delete", "pod", cluster.leader())
    seats = [seat("Greedy"), seat("Random")]
    cluster.apply(labelled(resource("Match", name, game="chess", seats=seats, settings={"maxPlies": 4})))
    assert cluster.finished(name)["phase"] == "Finished"
    cluster.kubectl("rollout", "status", "deployment/arena-operator")
    statuses = [each for pod in cluster.all("pods", OPERATORS) for each in pod["status"]["containerStatuses"]]
    assert [status["restartCount"] for status in statuses] == [0, 0]


def test_a_game_whose_image_ends_in_a_no_break_space_is_stalled_and_all_else_goes_on(cluster, seat):
    create(cluster, resource("Game", "pasted", engine={"image": "engine:1\u00a0", "command": ["x"]}))
    assert "spec.engine.image has the invisible character U+00A0" in stalled(cluster, "game", "pasted")
    assert_all_else_goes_on(cluster, seat, "beside-a-game")
    cluster.kubectl(
        "patch", "game", "pasted", "--type=merge", "--patch", '{"spec":{"engine":{"image":"e:1"}}}'
    )
    cluster.wait_for("game", "pasted", lambda game: ready(game)["status"] == "True", 30)


def test_bad_arenas_matches_secrets_jobs_and_pods_harm_only_themselves(cluster, seat):
    arena = {"url": ARENA_URL, "secretName": "odd", "game": "chess", "paused": True}
    tokens = {"empty": "", "binary": "/w==", **{f"key{number}": "YQ==" for number in range(8)}}
    create(
        cluster,
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "odd"}, "data": tokens},
        resource("Arena", "pasted", **arena | {"url": f"{ARENA_URL}/\u00a0"}),
        resource("Arena", "patient", **arena, matchTimeout="9999999999999999999h"),
        resource("Arena", "crowded", **arena, slotsPerToken=1000),
        resource("Arena", "tokens", **arena),
        resource("Game", "deep", engine={"command": ["x"]}, podTemplate={"spec": {"x": "DEEP"}}),
        resource("Game", "deepest", engine={"command": ["x"]}, podTemplate={"spec": {"x": "DEEPEST"}}),
        resource(
            "Game", "nameless", engine={"command": ["x"]}, podTemplate={"spec": {"volumes": [{"name": {}}]}}
        ),
        resource("Match", "pasted", game="chess", seats=[{"name": "A", "image": "a\u00a0"}] * 2),
        *(resource("Match", name, game="none", seats=SEATS) for name in ("no-verdict", "far-off")),
    )
    verdict = {"result": "Tie", "fault": "none", "reason": "Rules", "message": ""}
    set_status(cluster, "match", "no-verdict", {"finishedAt": "2026-01-01T00:00:00Z"})
    set_status(cluster, "match", "far-off", {"finishedAt": "9999-12-31T23:59:59Z", "verdict": verdict})
    owner = {key: cluster.get("match", "pasted")["metadata"][key] for key in ("name", "uid")}
    ours = {"app.kubernetes.io/name": "arena-operator", "app.kubernetes.io/component": "match"}
    metadata = {
        "name": "no-number",
        "labels": ours | {"arena-operator.dev/match": ""},
        "ownerReferences": [owner | {"apiVersion": "arena-operator.dev/v1alpha1", "kind": "Match"}],
    }
    pod = cluster.get("deployment", "arena-cache")["spec"]["template"]["spec"]
    pod |= {"restartPolicy": "Never", "schedulerName": "nobody"}
    create(
        cluster,
        {
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": metadata,
            "spec": {"suspend": True, "template": {"spec": pod}},
        },
        {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod},
    )

    assert_all_else_goes_on(cluster, seat, "beside-many")
    causes = {
        ("arena", "pasted"): "spec.url has the invisible character U+00A0",
        ("arena", "patient"): "50 years at most",
        ("arena", "crowded"): "over 5,000 slots",
        ("game", "deep"): "nests more than 32 levels",
        ("game", "deepest"): "nests more than 32 levels",
        ("game", "nameless"): "No Job can be made",
        ("match", "pasted"): "spec.seats.0.image has the invisible character",
        ("match", "no-verdict"): "finishedAt, but no verdict",
        ("match", "far-off"): "finishedAt is not a time between",
    }
    for (kind, name), cause in causes.items():
        assert cause in stalled(cluster, kind, name)
    assert cluster.get("match", "far-off")["status"]["verdict"] == verdict
    slots = {slot["name"]: slot.get("reason") for slot in cluster.get("arena", "tokens")["status"]["slots"]}
    assert (slots["empty"], slots["binary"], slots["key0"]) == ("BadToken", "BadToken", None)

    there = ("--namespace", cluster.name)
    shown = json.loads(arenactl("status", "--json", *there).stdout)
    assert "beside-many" in [match["metadata"]["name"] for match in shown["matches"]]
    assert {each["name"] for each in shown["unusable"]} == {"pasted", "patient", "no-verdict", "far-off"}
    assert "U+00A0" in arenactl("status", "--once", *there).stdout
    assert arenactl("drain", "pasted", "--timeout", 30, *there).returncode == 0
    for command in ("explain", "logs", "rematch"):
        done = arenactl(command, "pasted", *there)
        assert (done.returncode, "U+00A0" in done.stderr) == (2, True)


def test_objects_drawn_from_the_crds_are_accepted_and_stop_nothing(cluster, seat):
    dice = random.Random(14)
    for number in range(45):
        body = odd_object(kind := ("Arena", "Game", "Match")[number % 3], f"drawn-{number}", dice)
        body["metadata"], status = {"name": f"drawn-{number}"}, body.pop("status")
        if kind == "Match":  # So that nothing is fetched or launched.
            body["spec"]["game"] = "none"
            body["spec"].pop("claim", None)
            status.pop("inputs", None)
            for drawn in body["spec"]["seats"]:
                if drawn.get("type") in REMOTE_TYPES:  # They need a claim.
                    del drawn["type"]
        if kind == "Game":
            body["spec"].setdefault("engine", {})["command"] = ["x"]
        create(cluster, body)
        set_status(cluster, kind, f"drawn-{number}", status)

    assert_all_else_goes_on(cluster, seat, "beside-drawn")
    eventually(lambda: all(map(ready, cluster.all("arenas,games", "--selector=odd"))), 40)
    assert arenactl("status", "--once", "--namespace", cluster.name).returncode == 0
