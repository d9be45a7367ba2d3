"""The gateway's own checks, and a seat's budget."""

import json
from datetime import timedelta

import httpx
import pytest

from arena_client.proxy.models.budget import Budget
from arena_core.errors import InputError
from arenactl.providers import read_providers
from model_gateway.calls import vetted
from model_gateway.providers import ambient_providers, listed_providers, provider_of
from model_gateway.refusals import RefusalError
from model_gateway.server import running_gateway

from tests.support.cache import KEY as CACHE_KEY
from tests.support.cache import ticket
from tests.support.models import signed_pass, use_of
from tests.support.providers import KEY, Reply, environment_for

PLAIN = {"model": "small", "messages": [{"role": "user", "content": "Move?"}]}
IMAGE = {"role": "user", "content": [{"type": "image", "source": {"url": "https://example.com/a.png"}}]}
GEMINI = "/v1beta/models/small:generateContent"


async def test_it_takes_only_a_pass_and_never_shows_a_key(gateway, provider):
    async with httpx.AsyncClient(base_url=gateway, trust_env=False, verify=False) as client:

        async def post(token):
            headers = {"Authorization": f"Bearer {token}", "Anthropic-Beta": "anything"}
            return await client.post("/v1/messages", json=PLAIN, headers=headers)

        for token in ("none", ticket(), signed_pass("another key"), signed_pass(lifetime=timedelta(0))):
            assert (await post(token)).status_code == 401
        assert not provider.requests

        for status, shown in {200: 200, 400: 400, 401: 502, 429: 429, 529: 502}.items():
            provider.script = lambda request, status=status: Reply(status)
            reply = await post(signed_pass())
            assert (reply.status_code, KEY in reply.text) == (shown, False)
        assert "anthropic-beta" not in provider.requests[0].headers
        metrics = (await client.get("/metrics")).text
        assert 'arena_gateway_tokens_total{kind="input",provider="anthropic"} 100.0' in metrics


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/messages", {**PLAIN, "tools": [{"type": "web_search_20250305", "name": "web_search"}]}),
        ("/v1/messages", {**PLAIN, "mcp_servers": [{"url": "https://example.com"}]}),
        ("/v1/messages", {**PLAIN, "messages": [IMAGE]}),
        ("/v1/messages", {**PLAIN, "model": "../files"}),
        ("/v1/messages", [PLAIN]),
        ("/v1/chat/completions", {**PLAIN, "n": 8}),
        ("/v1/chat/completions", {**PLAIN, "max_tokens": -1}),
        ("/v1/responses", {"model": "small", "input": "Move?", "previous_response_id": "resp_1"}),
        ("/v1/responses", {"model": "small", "input": "Move?", "background": True}),
        (GEMINI, {"tools": [{"googleSearch": {}}]}),
        (GEMINI, {"generation_config": {"candidate_count": 8}}),
        (GEMINI, {"contents": [{"parts": [{"fileData": {"fileUri": "https://example.com"}}]}]}),
        ("/v1/files", PLAIN),
    ],
)
def test_what_could_reach_a_network_or_escape_the_meter_is_refused(path, body):
    with pytest.raises(RefusalError) as refused:
        vetted("POST", path, json.dumps(body).encode())
    assert refused.value.response().headers["X-Should-Retry"] == "false"


def test_a_call_without_a_cap_gets_one_that_fits_the_budget():
    call = vetted("POST", "/v1/chat/completions", json.dumps(PLAIN).encode(), tokens_left=3000)
    assert call.most_tokens == 3000
    assert 0 < json.loads(call.body)["max_completion_tokens"] < 2000


def test_calls_under_way_cannot_overspend_together():
    budget = Budget(1000, 60)
    assert (budget.reserve(600), budget.reserve(600)) == (True, False)
    budget.settle(600, use_of(1))
    assert budget.reserve(880)
    with pytest.raises(RefusalError, match="880 of the seat's 1000"):
        budget.reserve(881)


def test_waiting_as_told_is_enough():
    budget = Budget(1000, 2)
    budget.count_request(0)
    budget.count_request(10)
    with pytest.raises(RefusalError) as refused:
        budget.count_request(20.5)
    assert refused.value.retry_after_seconds == 40
    budget.count_request(60.5)


def test_a_model_goes_to_the_provider_that_names_it_most_exactly():
    listed = {
        "cloud": {"api": "openai", "keyVariable": "CLOUD_KEY", "models": ["*"]},
        "ours": {"api": "openai", "url": "http://ours.example/v1/", "models": ["qwen*"]},
    }
    cloud, ours = providers = listed_providers(json.dumps(listed), {"CLOUD_KEY": KEY})
    assert [provider_of(providers, "openai", model) for model in ("qwen3", "other")] == [ours, cloud]
    assert provider_of(providers, "gemini", "qwen3") is None
    with pytest.raises(InputError, match="Put it in CLOUD_KEY"):
        listed_providers(json.dumps(listed), {})
    with pytest.raises(InputError, match=r"ours\.models"):
        listed_providers('{"ours": {"api": "openai"}}', {})


def test_a_key_in_the_environment_serves_strangers_only_once_models_are_named(monkeypatch):
    for name, value in environment_for("http://provider.example").items():
        monkeypatch.setenv(name, value)
    assert (len(read_providers(for_strangers=False)), read_providers(for_strangers=True)) == (3, [])
    monkeypatch.setenv("ARENA_GATEWAY_MODELS", "small, big-*")
    assert read_providers(for_strangers=True)[0].models == ["small", "big-*"]


async def test_a_providers_owner_allows_fields_and_sets_headers(provider):
    entry = {"api": "openai", "url": f"{provider.url}/v1", "keyVariable": "ITS_KEY"}
    own = {"models": ["small"], "fields": ["top_k"], "headers": {"x-workspace": "ours"}}
    listed = {"own": entry | own, "plain": entry | {"models": ["big"]}}
    providers = listed_providers(json.dumps(listed), {"ITS_KEY": KEY})
    async with running_gateway(providers, key=CACHE_KEY) as url, httpx.AsyncClient(trust_env=False) as client:

        async def status_with(**fields):
            headers = {"Authorization": f"Bearer {signed_pass()}"}
            return (
                await client.post(f"{url}/v1/chat/completions", json=PLAIN | fields, headers=headers)
            ).status_code

        assert await status_with(top_k=5) == 200
        assert [await status_with(min_p=0.1), await status_with(top_k=5, model="big")] == [400, 400]
    [request] = provider.requests
    assert (request.body["top_k"], request.headers["x-workspace"]) == (5, "ours")


def test_headers_are_also_read_as_anthropics_sdk_reads_them():
    variables = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_CUSTOM_HEADERS": "anthropic-workspace-id: wrkspc_1"}
    [provider] = ambient_providers(["*"], variables)
    assert provider.headers["Anthropic-Workspace-Id"] == "wrkspc_1"
