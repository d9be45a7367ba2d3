"""The API server, for one namespace, in plain dictionaries."""

import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import aiohttp
from kubernetes.aio import config
from kubernetes.aio.client.api_client import ApiClient
from kubernetes.aio.client.configuration import Configuration

from arena_core.errors import InputError, OutageError
from arena_core.resources.meta import API_VERSION
from arena_operator.ports import ConflictError

Json = dict[str, Any]

REQUEST_SECONDS = 20
PAGE_SIZE = 500
_SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_PREFIXES = {"jobs": "apis/batch/v1", "leases": "apis/coordination.k8s.io/v1"} | dict.fromkeys(
    ("arenas", "games", "matches"), f"apis/{API_VERSION}"
)


class Cluster:
    """`kind` is a resource's plural name, such as "jobs"."""

    def __init__(self, client: ApiClient, namespace: str) -> None:
        self.namespace = namespace
        self._client = client

    async def get(self, kind: str, name: str) -> Json | None:
        return await self._call("GET", kind, name, shrug_at=HTTPStatus.NOT_FOUND)

    async def list(self, kind: str, labels: Mapping[str, str] = {}) -> list[Json]:
        query = {
            "labelSelector": ",".join(f"{key}={value}" for key, value in labels.items()),
            "limit": PAGE_SIZE,
        }
        items: list[Json] = []
        while page := await self._call("GET", kind, query=query):
            items += page["items"]
            if not page["metadata"].get("continue"):
                break
            query["continue"] = page["metadata"]["continue"]
        return items

    async def create(self, kind: str, body: Json, *, dry_run: bool = False) -> Json | None:
        """None if the name is taken."""
        query = {"dryRun": "All", "fieldValidation": "Strict"} if dry_run else {}
        return await self._call("POST", kind, body=body, query=query, shrug_at=HTTPStatus.CONFLICT)

    async def replace_status(self, kind: str, body: Json) -> Json:
        return await self.replace(kind, body, subresource="status")

    async def replace(self, kind: str, body: Json, *, subresource: str = "") -> Json:
        """Conditional on the body's resourceVersion."""
        name = f"{body['metadata']['name']}/{subresource}"
        stored = await self._call("PUT", kind, name, body=body, shrug_at=HTTPStatus.NOT_FOUND)
        if stored is None:
            raise ConflictError
        return stored

    async def delete(self, kind: str, name: str, *, uid: str | None = None) -> None:
        # A Job's default is to leave its pods behind.
        options = {"propagationPolicy": "Background", "preconditions": {"uid": uid}}
        await self._call("DELETE", kind, name, body=options, shrug_at=HTTPStatus.NOT_FOUND)

    async def _call(
        self,
        method: str,
        kind: str,
        name: str = "",
        *,
        body: Json | None = None,
        query: Mapping[str, object] = {},
        shrug_at: HTTPStatus | None = None,
    ) -> Json | None:
        path = f"/{_PREFIXES.get(kind, 'api/v1')}/namespaces/{self.namespace}/{kind}/{name}".rstrip("/")
        try:
            request = await self._client.param_serialize(
                method, path, query_params=list(query.items()), body=body, auth_settings=["BearerToken"]
            )
            response = await self._client.call_api(*request, _request_timeout=REQUEST_SECONDS)
            text = await response.read()  # type: ignore[no-untyped-call]
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = str(error) or type(error).__name__
            raise OutageError(
                "ClusterUnreachable", f"Cannot reach the API server ({cause}). Check it."
            ) from error
        if response.status < HTTPStatus.MULTIPLE_CHOICES:
            return dict(json.loads(text))
        if response.status == shrug_at:
            return None
        raise _failure(response.status, text)


def _failure(status: int, text: bytes) -> Exception:
    if status == HTTPStatus.CONFLICT:
        return ConflictError()
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in (
        HTTPStatus.GONE,
        HTTPStatus.TOO_MANY_REQUESTS,
    ):
        return OutageError("ClusterUnreachable", f"The API server answered {status}. Check its health.")
    cause = " ".join(json.loads(text).get("message", "").split())[:600]
    if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
        return InputError("Invalid", f"The API server refuses this: {cause}. Correct it.")
    return InputError("Refused", f"The API server says: {cause}. Check the CRDs, the Role and any quota.")


@asynccontextmanager
async def connected(namespace: str | None) -> AsyncIterator[Cluster]:
    """Through the pod's service account or, outside a pod, the kubeconfig."""
    configuration = Configuration()
    try:
        if os.environ.get("KUBERNETES_SERVICE_HOST"):
            config.load_incluster_config(client_configuration=configuration)  # type: ignore[no-untyped-call]
            namespace = namespace or (_SERVICE_ACCOUNT / "namespace").read_text()
        else:
            await config.load_kube_config(client_configuration=configuration)  # type: ignore[no-untyped-call]
    except config.ConfigException as error:
        raise InputError(
            "NoCluster",
            "There is no cluster to talk to. Set KUBECONFIG, or use `arenactl run`, which needs none.",
        ) from error
    if namespace is None:
        raise InputError("NoNamespace", "Outside a pod the namespace is not known. Set ARENA_NAMESPACE.")
    async with ApiClient(configuration) as client:
        yield Cluster(client, namespace)
