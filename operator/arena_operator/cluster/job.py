"""The Job and the Secret of one attempt, as pure functions."""

from collections.abc import Container
from dataclasses import dataclass

from arena_client.proxy.pod_layout import (
    BOT_FOLDER_INSIDE,
    FILES,
    GAME,
    GAME_FOLDER_INSIDE,
    HOME,
    HOME_INSIDE,
    LAUNCHER_FOLDER,
    LAUNCHER_PYTHON,
    LAUNCHER_PYTHON_INSIDE,
    LINK,
    POD_ASSIGNMENT,
    POD_VOLUMES,
    PROXY,
    PROXY_SCRATCH,
    SOCKET_NAME,
    TMP,
    bot_containers,
    seat_in,
)
from arena_core.attempt import Assignment
from arena_core.resources.game import Allowance, GameSpec
from arena_core.resources.match import FixedImage, Match, Seat
from arena_core.resources.meta import API_VERSION
from arena_core.seats import SeatNumber
from arena_core.units import byte_count, seconds
from arena_operator import launcher, launcher_python
from arena_operator.cluster.labels import MATCH_LABEL, labels_of
from arena_operator.cluster.merge import merged
from arena_operator.cluster.placement import on_its_architecture, requiring
from arena_operator.lifecycle import attempt_seconds
from arena_operator.ports import Json

MATCH_LABELS = {"app.kubernetes.io/name": "arena-operator", "app.kubernetes.io/component": "match"}
# Autoscalers would otherwise pick a node that a disruption budget then keeps them from emptying.
_DO_NOT_DISRUPT = {
    "cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
    "karpenter.sh/do-not-disrupt": "true",
}

# A mesh's sidecar would be cut off by our NetworkPolicy, and would outlive the match.
_NO_MESH = {
    "labels": {"sidecar.istio.io/inject": "false", "istio.io/dataplane-mode": "none"},
    "annotations": {"linkerd.io/inject": "disabled"},
}

_KUEUE_PREFIX = "kueue.x-k8s.io/"

DEFAULT_IMAGE = "arena-operator:local"
USER = 65532
PROXY_MEMORY = "384Mi"
# A throttled proxy would run up the bots' clocks. It referees in one thread, which cannot use more.
PROXY_CPU = "1"
SHARED_MEMORY_BYTES = 64 * 2**20
# The launcher stops a program at its limit. The container's limit is a backstop above that.
HEADROOM_BYTES = SHARED_MEMORY_BYTES + 64 * 2**20
VOLUME_PER_DISK = 2
_LINK = "/arena/link"


@dataclass(frozen=True)
class Installation:
    """What every Job takes from the operator that creates it."""

    image: str
    image_pull_secrets: list[Json]
    launcher_config_map: str
    architecture: str | None = None
    """Of a node where that image is known to run, as Kubernetes names it."""


def job_name(match: Match, attempt: int) -> str:
    return f"{match.name}-{attempt}"


def secret_for(match: Match, assignment: Assignment) -> Json:
    return {
        "metadata": _metadata(match, assignment.attempt),
        "immutable": True,
        "stringData": {POD_ASSIGNMENT.name: assignment.to_json()},
    }


def job_for(match: Match, attempt: int, game: GameSpec, installation: Installation) -> Json:
    limits = game.limits
    ours = {
        "metadata": merged({"labels": _labels(match), "annotations": _DO_NOT_DISRUPT}, _NO_MESH),
        "spec": _pod(match, attempt, game, installation),
    }
    template = merged(ours, _for_seats(game.pod_template, bot_containers(match.spec.seats)))
    template["spec"] = on_its_architecture(
        template["spec"], match, installation.image, installation.architecture
    )
    if any(image and image.reference for image in _images_of(match)):
        template["spec"] = _with_a_python_for_launchers(template["spec"], installation.image)
    for_kueue = _take_kueues_labels(template)
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": merged(_metadata(match, attempt), {"labels": for_kueue}),
        "spec": {
            "suspend": f"{_KUEUE_PREFIX}queue-name" in for_kueue,
            "backoffLimit": 0,  # A second pod would be a rematch that nobody recorded.
            "activeDeadlineSeconds": attempt_seconds(limits) + round(seconds(limits.start_timeout)),
            "template": template,
        },
    }


def _for_seats(patch: Json, seats: Container[SeatNumber]) -> Json:
    """What it says of a seat that has no container in this match would become a container of its own."""

    def is_absent(container: Json) -> bool:
        return (seat := seat_in(str(container.get("name")))) is not None and seat not in seats

    match patch:
        case {"spec": {"containers": list(containers)} as spec} if any(map(is_absent, containers)):
            present = [container for container in containers if not is_absent(container)]
            others = {key: value for key, value in spec.items() if key != "containers"}
            return {**patch, "spec": others | ({"containers": present} if present else {})}
    return patch


def _images_of(match: Match) -> list[FixedImage | None]:
    inputs = match.status.inputs
    return [seat.image for seat in inputs.seats] if inputs else [None] * len(match.spec.seats)


def _with_a_python_for_launchers(pod: Json, own_image: str) -> Json:
    """It asks for what the proxy does, which has been fitted to the namespace, and so adds nothing."""
    proxy = next(container for container in pod["containers"] if container["name"] == PROXY)
    copier = {
        **_container(LAUNCHER_PYTHON, own_image),
        "command": ["python3", "-m", launcher_python.__name__, LAUNCHER_PYTHON_INSIDE],
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "resources": proxy["resources"],
        "volumeMounts": [{"name": LAUNCHER_PYTHON, "mountPath": LAUNCHER_PYTHON_INSIDE}],
    }
    return dict(
        merged(pod, {"initContainers": [copier], "volumes": [{"name": LAUNCHER_PYTHON, "emptyDir": {}}]})
    )


def _take_kueues_labels(template: Json) -> dict[str, str]:
    """Kueue reads them on the Job. On the pod, they would have it queued a second time."""
    match template:
        case {"metadata": {"labels": dict(labels)}}:
            return {key: labels.pop(key) for key in list(labels) if key.startswith(_KUEUE_PREFIX)}
    return {}  # The API server says what is wrong with such a patch.


def away_from(nodes: list[str], job: Json) -> Json:
    if not nodes:
        return job
    exclusions = [{"key": "metadata.name", "operator": "NotIn", "values": [node]} for node in nodes]
    pod = requiring(job["spec"]["template"]["spec"], "matchFields", exclusions)
    return {**job, "spec": {**job["spec"], "template": {**job["spec"]["template"], "spec": pod}}}


def _metadata(match: Match, attempt: int) -> Json:
    owner = {"apiVersion": API_VERSION, "kind": "Match", "name": match.name, "uid": match.metadata.uid}
    return {
        "name": job_name(match, attempt),
        "labels": _labels(match),
        "ownerReferences": [{**owner, "controller": True}],
    }


def _labels(match: Match) -> dict[str, str]:
    return {**MATCH_LABELS, MATCH_LABEL: match.name, **labels_of(match)}


def _pod(match: Match, attempt: int, game: GameSpec, installation: Installation) -> Json:
    limits = game.limits
    bots, images = bot_containers(match.spec.seats), _images_of(match)
    allowances = {GAME: limits.engine, **dict.fromkeys(bots.values(), limits.bot)}
    volumes: list[Json] = [
        {"name": "scratch", "emptyDir": {}},
        {"name": "assignment", "secret": {"secretName": job_name(match, attempt)}},
        {"name": "launcher", "configMap": {"name": installation.launcher_config_map}},
    ]
    for name, allowance in allowances.items():
        # A volume each, because an eviction names the volume that overflowed.
        volumes.append(
            {"name": name, "emptyDir": {"sizeLimit": str(VOLUME_PER_DISK * byte_count(allowance.disk))}}
        )
        volumes.append(
            {"name": f"{name}-shm", "emptyDir": {"medium": "Memory", "sizeLimit": str(SHARED_MEMORY_BYTES)}}
        )

    engine_image = game.engine.image or installation.image
    containers = [
        _proxy(installation.image, list(allowances)),
        _launched(GAME, engine_image, game, limits.engine, {GAME_FOLDER_INSIDE: FILES}),
        *(
            _bot(name, match.spec.seats[seat - 1], images[seat - 1], game, installation)
            for seat, name in bots.items()
        ),
    ]
    return {
        "restartPolicy": "Never",
        "activeDeadlineSeconds": attempt_seconds(limits),
        "terminationGracePeriodSeconds": 5,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "imagePullSecrets": installation.image_pull_secrets,
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": USER,
            "runAsGroup": USER,
            "fsGroup": USER,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": containers,
        "volumes": volumes,
    }


def _proxy(image: str, shared_volumes: list[str]) -> Json:
    return {
        **_container(PROXY, image),
        "command": ["python3", "-m", "arenactl.proxy"],
        "terminationMessagePolicy": "FallbackToLogsOnError",  # Its log goes with its Job.
        "resources": {
            "requests": {"cpu": "100m", "memory": PROXY_MEMORY},
            "limits": {"cpu": PROXY_CPU, "memory": PROXY_MEMORY},
        },
        "volumeMounts": [
            {"name": "scratch", "mountPath": PROXY_SCRATCH},
            {"name": "assignment", "mountPath": POD_ASSIGNMENT.parent.as_posix(), "readOnly": True},
            *({"name": name, "mountPath": (POD_VOLUMES / name).as_posix()} for name in shared_volumes),
        ],
    }


def _bot(name: str, seat: Seat, fixed: FixedImage | None, game: GameSpec, installation: Installation) -> Json:
    if fixed:  # For one that was refused, the proxy only needs a launcher to be there.
        image = fixed.reference or installation.image
    else:
        image = (
            seat.image or game.images_by_bot.get(seat.name) or game.image_for(seat.type) or installation.image
        )
    # A bot that comes in its image keeps the image's /bot.
    folders = (
        {BOT_FOLDER_INSIDE: FILES}
        if seat.zip and not (fixed and fixed.reference)
        else {f"{BOT_FOLDER_INSIDE}/{sub}": f"{FILES}/{sub}" for sub in ("data", "logs")}
    )
    container = {**_launched(name, image, game, game.limits.bot, folders), "workingDir": BOT_FOLDER_INSIDE}
    return _on_our_python(container, fixed) if fixed and fixed.reference else container


def _on_our_python(container: Json, image: FixedImage) -> Json:
    hidden = dict.fromkeys(image.loader_variables, "") | {"LC_ALL": "C"}
    changes = {
        "command": launcher_python.command_in(LAUNCHER_PYTHON_INSIDE),
        "env": [{"name": name, "value": value} for name, value in hidden.items()],
        "volumeMounts": [{"name": LAUNCHER_PYTHON, "mountPath": LAUNCHER_PYTHON_INSIDE, "readOnly": True}],
    }
    return dict(merged(container, changes))


def _launched(name: str, image: str, game: GameSpec, allowance: Allowance, folders: dict[str, str]) -> Json:
    """`folders` maps paths in the container to folders of its volume."""
    folders = {**folders, "/tmp": TMP, HOME_INSIDE: HOME}
    memory = (
        {} if allowance.memory_bytes is None else {"memory": str(allowance.memory_bytes + HEADROOM_BYTES)}
    )
    others = {resource: str(count) for resource, count in allowance.wanted_resources.items()}
    return {
        **_container(name, image),
        "command": ["python3", *launcher.PYTHON_OPTIONS, f"{LAUNCHER_FOLDER}/{launcher.FILE_NAME}"],
        "args": [f"{_LINK}/{SOCKET_NAME}", str(seconds(game.limits.start_timeout)), *folders],
        # Our user has no name in most images, and libraries that ask for one fail without USER.
        "env": [{"name": "HOME", "value": HOME_INSIDE}, {"name": "USER", "value": "arena"}],
        # With the request at the limit, node pressure never kills a container that keeps within it.
        "resources": {
            "requests": {"cpu": str(allowance.cpu_request), **memory},
            "limits": {"cpu": str(allowance.cpu), **memory, **others},
        },
        "volumeMounts": [
            *(
                {"name": name, "mountPath": path, "subPath": sub}
                for path, sub in {**folders, _LINK: LINK}.items()
            ),
            {"name": f"{name}-shm", "mountPath": "/dev/shm"},
            {"name": "launcher", "mountPath": LAUNCHER_FOLDER, "readOnly": True},
        ],
    }


def _container(name: str, image: str) -> Json:
    return {
        "name": name,
        "image": image,
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
