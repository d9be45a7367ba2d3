"""A bot on the cluster calls a model."""

import json

from arena_games.catalog import find_game

from tests.support import providers
from tests.support.cluster import resource, unzipped
from tests.support.command_line import EXAMPLES
from tests.support.gateways import install_gateway
from tests.support.models import calling, use_of

CALLER = calling("tell([call(), call(stream=True), call(max_tokens=9000), call(), dict(os.environ)])\n")


def test_a_bot_is_metered_through_the_gateway_and_its_pod_has_no_key(cluster, cache, seat):
    install_gateway(cluster)
    limits = {"models": {"tokens": 5000, "requestsPerMinute": 3}}
    engine = {"command": ["python", "-m", "arena_games.chess.engine"]}
    settings = find_game("chess").spec.settings_with({"maxPlies": 2})
    cluster.apply(resource("Game", "talking-chess", engine=engine, settings=settings, limits=limits))
    seats = [seat("Caller", CALLER + (EXAMPLES["Random"] / "run.py").read_text()), seat("Random")]
    cluster.apply(resource("Match", "talking", game="talking-chess", seats=seats))

    status = cluster.finished("talking")
    assert status["verdict"]["fault"] == "none"
    assert status["verdict"]["seats"][0]["modelUse"] == use_of(2, refused=2).to_wire()
    found = unzipped(cache.get(f"/v1/files/{status['outputs']['seats'][0]['log']}"))["found.json"]
    assert json.loads(found)[:4] == [200, 200, 402, 429]
    assert providers.KEY not in found
