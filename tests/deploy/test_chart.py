"""What the chart makes of its values."""

import base64
import json
import re
import shutil
import subprocess
import tomllib

import pytest
import yaml

from arena_core.resources.arena import Arena
from arena_core.resources.game import Game
from arena_operator.cluster.addresses import DNS_LABEL
from arena_operator.cluster.job import MATCH_LABELS

from tests.support.cluster import ARENA_URL, RefusedError
from tests.support.helm import AUTOSCALED, CHART, OVERLAYS, chart_objects, rendered, run
from tests.support.outside import REPOSITORY, program
from tests.support.release import released_code

pytestmark = pytest.mark.slow

SERVICES = ("operator", "cache", "server")
ARENA = {"url": ARENA_URL, "game": "chess"}
EVERYTHING = {
    "global": {"cattle": {"systemDefaultRegistry": "rancher.example", "clusterId": "c-1"}, "other": 1},
    "image": {"registry": "mine.example", "tag": "1.0"},
    "imagePullSecrets": [{"name": "pull"}],
    "proxy": {"https": "http://proxy.example:3128", "noProxy": "a.example, b.example"},
    "privateCA": {"existingSecret": "roots"},
    "arenas": {"cup": ARENA | {"tokens": {"one": "a: {{ b }}"}}, "off": {"enabled": False, "url": ""}},
    "games": {"chess": {"isolation": "off", "settings": {"nodes": 2000000}}, "starcraft": {}},
    "cache": {
        "replicas": 2,
        "s3": {"enabled": True, "bucket": "123", "existingSecret": "aws"},
        "legacyOrigins": ["https://files.example"],
    },
    "server": {
        "enabled": True,
        "ingress": {"enabled": True, "host": "arena.example"},
        "env": [{"name": "ARENA_SERVER_DIR", "value": "/data/mine"}],
        "envFrom": [{"secretRef": {"name": "database"}}],
    },
    "pods": {"nodeSelector": {"pool": "services"}, "labels": {"app.kubernetes.io/name": "mine", "team": "a"}},
    "backup": {"enabled": True},
    "monitoring": {"serviceMonitor": True, "alerts": True, "dashboard": True},
}


@pytest.fixture(scope="module")
def objects():
    return chart_objects(**EVERYTHING)


def pods_in(objects):
    kinds = ("CronJob", "Deployment", "Job", "Pod")
    owners = [body["spec"].get("jobTemplate", body) for body in objects.values() if body["kind"] in kinds]
    return [body["spec"].get("template", body) for body in owners]


def container_of(objects, component):
    [container] = objects[f"Deployment/arena-{component}"]["spec"]["template"]["spec"]["containers"]
    return container


def variables_of(objects, component):
    variables = container_of(objects, component)["env"]
    by_name = {variable["name"]: variable.get("value") for variable in variables}
    assert len(by_name) == len(variables)
    return by_name


def test_it_passes_lint_and_has_the_projects_version():
    assert "0 chart(s) failed" in run("helm", "lint", "--strict", CHART)
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    version = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["version"]
    assert (chart["version"], chart["appVersion"]) == (version, version)


def test_rendering_twice_gives_the_same_bytes():
    assert rendered(**EVERYTHING) == rendered(**EVERYTHING) == rendered("--is-upgrade", **EVERYTHING)
    templates = "".join(file.read_text() for file in (CHART / "templates").rglob("*.*"))
    assert not re.search(r"\{\{[^}]*\b(lookup|now|rand\w+|uuidv4|Capabilities)\b", templates)


def test_every_pod_takes_the_registry_pull_secrets_and_placement(objects):
    pods = pods_in(objects)
    assert len(pods) == 8
    for pod in pods:
        spec, labels = pod["spec"], pod["metadata"]["labels"]
        images = {container["image"] for container in spec["containers"] + spec.get("initContainers", [])}
        assert images == {"rancher.example/arena-operator:1.0"}
        assert (spec["imagePullSecrets"], spec["nodeSelector"]) == ([{"name": "pull"}], {"pool": "services"})
        assert (labels["app.kubernetes.io/name"], labels["team"]) == ("arena-operator", "a")


@pytest.mark.parametrize("component", SERVICES)
def test_each_service_has_the_proxy_and_the_private_roots(objects, component):
    variables = variables_of(objects, component)
    assert variables["HTTPS_PROXY"] == "http://proxy.example:3128"
    direct = {"$(KUBERNETES_SERVICE_HOST)", "arena-cache", "arena-server", "a.example", "b.example"}
    assert direct <= set(variables["NO_PROXY"].split(","))
    [joining] = objects[f"Deployment/arena-{component}"]["spec"]["template"]["spec"]["initContainers"]
    assert variables["SSL_CERT_FILE"] == variables["AWS_CA_BUNDLE"] == joining["args"][-1]


def test_a_components_own_variables_outrank_the_charts(objects):
    assert variables_of(objects, "server")["ARENA_SERVER_DIR"] == "/data/mine"
    assert container_of(objects, "server")["envFrom"] == [{"secretRef": {"name": "database"}}]


def test_the_operator_has_a_cap_and_keeps_pods_only_when_told(objects):
    names = ("ARENA_MAX_RUNNING", "ARENA_KEEP_FAILED_PODS")
    assert not variables_of(objects, "operator").keys() & names
    told = chart_objects(operator={"maxRunning": 2000000, "keepFailedPods": "1h"})
    assert [variables_of(told, "operator")[name] for name in names] == ["2000000", "1h"]


def test_a_cache_on_s3_has_its_bucket_and_no_volume(objects):
    assert variables_of(objects, "cache")["ARENA_CACHE_BUCKET"] == "123"
    assert container_of(objects, "cache")["envFrom"] == [{"secretRef": {"name": "aws"}}]
    assert "PersistentVolumeClaim/arena-cache" not in objects


def test_our_arena_is_served_with_tls_and_believes_the_ingress(objects):
    tls = objects["Ingress/arena-server"]["spec"]["tls"]
    assert tls == [{"hosts": ["arena.example"], "secretName": "arena-server-tls"}]
    variables = variables_of(objects, "server")
    assert variables["ARENA_SERVER_URL"] == "https://arena.example"
    assert variables["ARENA_SERVER_PROXIES"].startswith("10.0.0.0/8,")


def test_our_arena_has_replicas_only_with_a_database_and_a_bucket_and_then_no_volume():
    server = {"enabled": True, "replicas": 3, "database": {"existingSecret": "postgres"}}
    with pytest.raises(RefusedError, match="share a database and a bucket"):
        chart_objects(server=server)
    objects = chart_objects(server=server | {"s3": {"bucket": "files"}})
    assert objects["Deployment/arena-server"]["spec"]["replicas"] == 3
    assert {"ARENA_SERVER_DATABASE_URL", "ARENA_SERVER_BUCKET"} <= variables_of(objects, "server").keys()
    assert "PersistentVolumeClaim/arena-server" not in objects
    assert "ARENA_SERVER_BUCKET_URL" not in variables_of(objects, "server")
    objects = chart_objects(server=server | {"s3": {"bucket": "files", "publicUrl": "https://s3.example"}})
    assert variables_of(objects, "server")["ARENA_SERVER_BUCKET_URL"] == "https://s3.example"


def test_our_arena_gets_its_mail_server_and_its_providers_from_secrets():
    mail = {"from": "Arena <arena@mail.test>", "existingSecret": "smtp"}
    objects = chart_objects(server={"enabled": True, "mail": mail, "signIn": {"existingSecret": "providers"}})
    container = container_of(objects, "server")

    url = {"name": "ARENA_SERVER_SMTP_URL", "valueFrom": {"secretKeyRef": {"name": "smtp", "key": "url"}}}
    assert url in container["env"]
    assert {"name": "ARENA_SERVER_MAIL_FROM", "value": mail["from"]} in container["env"]
    assert container["envFrom"] == [{"secretRef": {"name": "providers"}}]


def test_a_broadcast_has_an_image_of_its_own_and_its_key_from_a_secret():
    broadcast = {"enabled": True, "to": "rtmp://ingest.test/app", "existingSecret": "twitch"}
    image = {"registry": "registry.test", "repository": "ours", "tag": "1", "digest": f"sha256:{'0' * 64}"}
    container = container_of(
        chart_objects(server={"enabled": True}, broadcast=broadcast, image=image), "broadcast"
    )

    assert container["image"] == "registry.test/ours-broadcast:1"
    assert container["args"][:3] == [
        "broadcast",
        "--arena=http://arena-server:8000",
        f"--to={broadcast['to']}",
    ]
    assert container["env"][-1]["valueFrom"] == {"secretKeyRef": {"name": "twitch", "key": "key"}}
    assert container["securityContext"]["readOnlyRootFilesystem"]


def test_arenas_and_games_come_through_as_they_were_written(objects):
    secret = objects[f"Secret/{Arena.model_validate(objects['Arena/cup']).spec.secret_name}"]
    assert base64.b64decode(secret["data"]["one"]) == b"a: {{ b }}"
    assert "Arena/off" not in objects
    assert objects["Game/chess"]["spec"] == EVERYTHING["games"]["chess"]
    assert Game.model_validate(objects["Game/starcraft"]).name == "starcraft"


def test_the_policies_let_in_those_who_need_it(objects):
    def peers(name):
        rule = objects[f"NetworkPolicy/arena-{name}"]["spec"]["ingress"][0]
        assert rule["ports"] == [{"port": container_of(objects, name)["ports"][0]["containerPort"]}]
        return [peer["podSelector"]["matchLabels"] for peer in rule["from"]]

    scraper = {"app.kubernetes.io/name": "prometheus"}
    operator = objects["Deployment/arena-operator"]["spec"]["selector"]["matchLabels"]
    assert (peers("cache"), peers("operator")) == ([operator, MATCH_LABELS, scraper], [scraper])
    assert objects["NetworkPolicy/arena-matches"]["spec"]["podSelector"]["matchLabels"] == MATCH_LABELS


def test_only_the_gateway_has_the_providers_keys_and_matches_may_reach_it():
    objects = chart_objects(gateway={"enabled": True, "existingSecret": "model-keys", "models": ["a", "b*"]})
    assert [name for name, body in objects.items() if "model-keys" in str(body)] == [
        "Deployment/arena-gateway"
    ]
    assert variables_of(objects, "gateway")["ARENA_GATEWAY_MODELS"] == "a,b*"
    [port] = objects["Service/arena-gateway"]["spec"]["ports"]
    assert variables_of(objects, "operator")["ARENA_GATEWAY_URL"] == f"http://arena-gateway:{port['port']}"
    gateway = objects["NetworkPolicy/arena-gateway"]["spec"]
    assert gateway["ingress"][0]["from"][0] == {"podSelector": {"matchLabels": MATCH_LABELS}}
    way_out = {"to": [{"podSelector": gateway["podSelector"]}], "ports": [{"port": port["port"]}]}
    assert way_out in objects["NetworkPolicy/arena-matches"]["spec"]["egress"]


def test_dns_is_open_only_to_a_pod_that_was_not_given_our_addresses(objects):
    ports = [
        port["port"]
        for rule in objects["NetworkPolicy/arena-matches"]["spec"]["egress"]
        for port in rule["ports"]
    ]
    assert ports == [8080]
    assert objects["NetworkPolicy/arena-matches-dns"]["spec"]["podSelector"] == {
        "matchLabels": MATCH_LABELS,
        "matchExpressions": [{"key": DNS_LABEL, "operator": "NotIn", "values": ["false"]}],
    }
    assert "NetworkPolicy/arena-matches-dns" not in chart_objects(networkPolicy={"dns": []})


def test_no_pod_joins_istios_mesh_unless_asked_and_then_only_the_services(objects):
    def with_a_sidecar(objects):
        labels = [pod["metadata"]["labels"] for pod in pods_in(objects)]
        return {
            each["app.kubernetes.io/component"]
            for each in labels
            if each["sidecar.istio.io/inject"] != "false"
        }

    assert not with_a_sidecar(objects)
    assert {pod["metadata"]["labels"]["istio.io/dataplane-mode"] for pod in pods_in(objects)} == {"none"}
    asked = EVERYTHING | {"pods": {"labels": {"sidecar.istio.io/inject": "true"}}}
    assert with_a_sidecar(chart_objects(**asked)) == set(SERVICES)


def test_every_service_listens_on_both_families():
    objects = chart_objects(**AUTOSCALED)
    for component in (*SERVICES, "gateway"):
        assert container_of(objects, component)["args"][:3] == [component, "--host", ""]


@pytest.mark.parametrize(("component", "seconds"), [("cache", 60), ("server", 60), ("gateway", 600)])
def test_an_autoscaler_owns_the_replicas_and_each_has_time_to_finish(component, seconds):
    objects = chart_objects(**AUTOSCALED)
    scaler = objects[f"HorizontalPodAutoscaler/arena-{component}"]["spec"]
    deployment = objects["{kind}/{name}".format(**scaler["scaleTargetRef"])]["spec"]
    assert "replicas" not in deployment
    assert objects[f"PodDisruptionBudget/arena-{component}"]["spec"]["selector"] == deployment["selector"]
    container = container_of(objects, component)
    assert container["args"][-2:] == ["--stop-seconds", str(seconds)]
    needed = container["lifecycle"]["preStop"]["sleep"]["seconds"] + seconds
    assert deployment["template"]["spec"]["terminationGracePeriodSeconds"] > needed


def test_an_only_replica_has_no_autoscaler_or_budget_and_stops_soon(objects):
    assert not {"HorizontalPodAutoscaler/arena-server", "PodDisruptionBudget/arena-server"} & objects.keys()
    spec = objects["Deployment/arena-server"]["spec"]
    assert (spec["replicas"], spec["template"]["spec"]["terminationGracePeriodSeconds"]) == (1, 10)


def test_a_backup_sees_the_arena_as_the_arena_does_and_from_its_node():
    own = {"topologyKey": "zone", "labelSelector": {}}
    affinity = {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [own]}}
    objects = chart_objects(**EVERYTHING | {"pods": {"affinity": affinity}})
    server = objects["Deployment/arena-server"]["spec"]
    backup = objects["CronJob/arena-backup"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    for field in ("env", "envFrom"):
        assert backup["containers"][0][field] == container_of(objects, "server")[field]
    assert server["template"]["spec"]["volumes"][0] in backup["volumes"]
    assert server["template"]["spec"]["affinity"] == affinity
    beside = {"topologyKey": "kubernetes.io/hostname", "labelSelector": server["selector"]}
    assert list(backup["affinity"]["podAffinity"].values()) == [[own, beside]]
    assert objects["CronJob/arena-backup-shell"]["spec"]["suspend"] is True


def test_without_our_arena_a_backup_is_of_the_matches_and_may_go_on_a_claim_of_ones_own():
    objects = chart_objects(backup={"enabled": True, "keep": 3, "persistence": {"existingClaim": "mine"}})
    pod = objects["CronJob/arena-backup"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert [container["args"] for container in pod["containers"]] == [["backup", "/backups", "--keep", "3"]]
    assert pod["volumes"][0]["persistentVolumeClaim"] == {"claimName": "mine"}
    assert f"ServiceAccount/{pod['serviceAccountName']}" in objects
    assert not [name for name in objects if name.startswith(("PersistentVolumeClaim/arena-b", "Job/arena-b"))]


def test_the_first_releases_values_give_what_todays_do(tmp_path):
    """As under `helm upgrade --reuse-values`."""
    released_code(tmp_path)
    chart = shutil.copytree(CHART, tmp_path / "chart")
    shutil.copy(tmp_path / "charts/arena-operator/values.yaml", chart)
    for values in ({}, AUTOSCALED | {"backup": {"enabled": True}}):
        assert chart_objects(chart=chart, **values) == chart_objects(**values)
    assert not [name for name in chart_objects(chart=chart, crds={"upgrade": False}) if "ClusterRole" in name]


def test_no_scrapers_opens_the_operator_to_nobody():
    policy = chart_objects(networkPolicy={"scrapers": []})["NetworkPolicy/arena-operator"]
    assert "ingress" not in policy["spec"]


def test_what_is_cluster_wide_is_optional_and_named_for_the_namespace(objects):
    def cluster_wide(objects):
        return {name for name, body in objects.items() if "namespace" not in body["metadata"]}

    assert cluster_wide(objects) == {
        *("ClusterRole/arena-crds-arena", "ClusterRoleBinding/arena-crds-arena"),
        *(f"ValidatingAdmissionPolicy{kind}/arena-operator-arena" for kind in ("", "Binding")),
        *(f"ClusterRole/arena-{role}-arena" for role in ("view", "edit", "admin")),
    }
    off = {"enabled": False}
    assert not cluster_wide(chart_objects(crds={"upgrade": False}, admissionPolicy=off, clusterRoles=off))


def test_a_full_disk_does_not_get_our_arena_restarted(objects):
    probes = {
        name: probe["httpGet"]["path"]
        for name, probe in container_of(objects, "server").items()
        if "Probe" in name
    }
    assert probes == dict.fromkeys(("startupProbe", "livenessProbe"), "/healthz?only=database")


def test_the_overlays_values_combine():
    objects = chart_objects(*(f"--values={OVERLAYS[name]}/values.yaml" for name in ("production", "aiarena")))
    assert objects["Arena/aiarena"]["spec"]["paused"] is True
    assert objects["Game/starcraft"]["spec"]["isolation"] == "required"


MISTAKES = {
    "replica": {"operator": {"replica": 1}},
    "/cache/size": {"cache": {"size": "16 GB"}},
    "keepFailedPods": {"operator": {"keepFailedPods": "a while"}},
    "pausd": {"arenas": {"cup": ARENA | {"secretName": "tokens", "pausd": True}}},
    "memroy": {"games": {"chess": {"limits": {"bot": {"memroy": "1Gi"}}}}},
    "Set either secretName or tokens": {"arenas": {"cup": ARENA}},
    "arenas.cup has no url": {"arenas": {"cup": {"game": "chess", "secretName": "tokens"}}},
    "Set cache.s3.enabled": {"cache": {"replicas": 2}},
    "only through a bucket": {"cache": {"autoscaling": {"enabled": True}}},
    "a database and a bucket": {"server": {"enabled": True, "autoscaling": {"enabled": True}}},
    "a sender and a server": {"server": {"enabled": True, "mail": {"existingSecret": "smtp"}}},
    "an address and a stream key": {"broadcast": {"enabled": True}},
    "/broadcast/to": {"broadcast": {"to": "rtmp://ingest.test/app/key"}},
    "above its maxReplicas": {
        "cache": EVERYTHING["cache"] | {"autoscaling": {"enabled": True, "minReplicas": 7}}
    },
    "/cache/autoscaling/cpu": {"cache": {"autoscaling": {"cpu": "80%"}}},
    "an arena that has no volume": {
        "server": {"enabled": True, "persistence": {"enabled": False}},
        "backup": {"enabled": True},
    },
    "/backup/keep": {"backup": {"keep": 0}},
    "Set gateway.models": {"gateway": {"enabled": True}},
    "Set cache.s3.bucket": {"cache": {"s3": {"enabled": True}}},
    "Set server.ingress.host": {"server": {"enabled": True, "ingress": {"enabled": True}}},
    "more than one source": {"privateCA": {"pem": "text", "existingSecret": "roots"}},
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_refused_by_name(words):
    with pytest.raises(RefusedError, match=words):
        rendered(**MISTAKES[words])


def test_every_question_is_about_a_value_of_its_type():
    schema = json.loads((CHART / "values.schema.json").read_text())

    def field_at(path):
        field = schema
        for name in path.split("."):
            field = field.get("properties", {}).get(name) or field["additionalProperties"]
            assert field, f"{path} is not a value"
            field = schema["definitions"][field["$ref"].rpartition("/")[2]] if "$ref" in field else field
        return field

    for question in yaml.safe_load((CHART / "questions.yaml").read_text())["questions"]:
        for asked in (question, *question.get("subquestions", [])):
            expected = {"int": "integer", "boolean": "boolean"}.get(asked["type"], "string")
            assert field_at(asked["variable"])["type"] == expected, asked
        if "show_if" in question:
            assert field_at(question["show_if"].partition("=")[0])["type"] == "boolean"


def test_a_published_chart_names_the_published_image(tmp_path):
    program("helm")
    subprocess.run([REPOSITORY / "charts/package", "registry.example:5000/team", tmp_path], check=True)
    [package] = tmp_path.glob("*.tgz")
    version = package.stem.removeprefix("arena-operator-")
    image = container_of(chart_objects(chart=package), "operator")["image"]
    assert image == f"registry.example:5000/team/arena-operator:{version}"
