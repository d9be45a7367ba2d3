"""The chart's gateway, with the mock provider beside it on its pod's loopback."""

from pathlib import Path

from tests.support import providers
from tests.support.helm import chart_objects

PROVIDER_PORT = 8099


def install_gateway(cluster):
    repository, _, tag = cluster.image.rpartition(":")
    cluster.set_tokens("model-keys", {"MOCK_KEY": providers.KEY})
    mock = {"api": "anthropic", "url": f"http://127.0.0.1:{PROVIDER_PORT}", "keyVariable": "MOCK_KEY"}
    gateway = {
        "enabled": True,
        "existingSecret": "model-keys",
        "providers": {"mock": mock | {"models": ["small"]}},
    }
    objects = chart_objects(image={"repository": repository, "tag": tag}, gateway=gateway)
    containers = objects["Deployment/arena-gateway"]["spec"]["template"]["spec"]["containers"]
    command = ["python3", "-c", Path(providers.__file__).read_text(), str(PROVIDER_PORT)]
    alike = {key: containers[0][key] for key in ("image", "imagePullPolicy", "securityContext")}
    containers.append({"name": "provider", "command": command, **alike})
    wanted = [
        body for name, body in objects.items() if name.endswith(("/arena-gateway", "Policy/arena-matches"))
    ]
    for body in wanted:
        body["metadata"]["namespace"] = cluster.name
    cluster.apply(*wanted)
    cluster.kubectl("wait", "--for=condition=Available", "deployment/arena-gateway", "--timeout=120s")
