"""What a seat gets in a match, and whose fault a failed call is."""

import time

import pytest

from arena_client.proxy.models import gateway_client

from tests.support.command_line import free_port
from tests.support.confinement import EVERYTHING, on_every_machine, outcomes, probing
from tests.support.models import calling, found_by, play_through, use_of
from tests.support.providers import KEY, TEXT, Reply
from tests.support.proxy import Bot

pytestmark = pytest.mark.slow

CALLS_AND_DIES = calling("answer(1)\ncall()\nsys.exit(1)")
ITS_OWN_LOSS = ("Player1Crash", "seat1", "Crash")


async def test_each_seat_has_a_token_and_a_budget_of_its_own(play, provider):
    script = calling("""
        statuses = [call(), call(stream=True), call(key="guessed"), call("unlisted")]
        tell({"statuses": statuses, **os.environ})
        answer()
    """)
    played = await play(script, Bot(script, seat={"model_tokens": 0}))

    one, two = found_by(played, 1), found_by(played, 2)
    assert (one["statuses"], two["statuses"]) == ([200, 200, 401, 403], [402, 402, 401, 402])
    assert (one["MODEL_TOKENS"], two["MODEL_TOKENS"]) == ("100000", "0")
    assert one["OPENAI_API_KEY"] != two["OPENAI_API_KEY"]
    assert KEY not in str((one, two))
    assert [seat.model_use for seat in played.verdict.seats] == [use_of(2, refused=2), use_of(0, refused=4)]
    assert "small: status 200, 120 tokens, 99880 left" in played.logs(1)["models.log"]


@on_every_machine
async def test_the_way_to_models_opens_no_other(play, gateway, provider):
    script = f"""
        report(
            models=(connect, int(os.environ["ANTHROPIC_BASE_URL"].rpartition(":")[2])),
            gateway=(connect, {gateway.rpartition(":")[2]}),
            provider=(connect, {provider.server_port}),
            udp=(send_datagram, {provider.server_port}),
            own_port=(serve_itself,),
        )
        answer()
    """
    played = await play(probing(script))
    assert [probe for probe, outcome in outcomes(played.logs(1)).items() if outcome == "done"] == ["models"]
    assert played.verdict.seats[0].isolation == EVERYTHING


@pytest.mark.parametrize("machine", ["old kernel"], indirect=True)
async def test_a_bot_gets_its_models_before_linux_5_19_though_signals_keep_coming(play):
    script = calling("""
        import signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.siginterrupt(signal.SIGALRM, False)
        signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
        tell([call() for _ in range(20)])
        signal.setitimer(signal.ITIMER_REAL, 0)
        answer()
    """)
    assert found_by(await play(script)) == [200] * 20


@pytest.mark.parametrize("machine", ["no listener"], indirect=True)
async def test_where_a_confined_bot_could_reach_no_model_the_platform_is_at_fault(play):
    played = await play(CALLS_AND_DIES)
    assert played.outcome == ("Error", "platform", "NoIsolation")
    assert "models" in played.verdict.message


@pytest.mark.parametrize("machine", ["no listener"], indirect=True)
async def test_with_no_gateway_a_bot_needs_no_way_to_models(matches):
    played = await play_through(None, matches, "answer()")
    assert played.verdict.fault == "none"


async def test_a_stream_without_its_figures_costs_all_that_it_could_have(play, provider):
    provider.script = lambda request: Reply(is_cut=True)
    played = await play(calling("call(stream=True)\nanswer()"))
    use = played.verdict.seats[0].model_use
    assert use.total_tokens == use.unreported_tokens > 1024 + 50
    assert played.outcome == ("Player1Win", "none", "Rules")


@pytest.mark.parametrize(("status", "reason"), [(503, "ModelOutage"), (401, "ModelKeyRefused")])
async def test_a_providers_failure_is_the_platforms_fault(play, provider, status, reason):
    provider.script = lambda request: Reply(status)
    played = await play(CALLS_AND_DIES)
    assert played.outcome == ("Error", "platform", reason)
    assert played.verdict.seats[0].model_use == use_of(0, refused=1)


async def test_an_outage_for_its_opponent_earns_a_bot_that_did_not_start_nothing(play, provider):
    def fail(request):
        time.sleep(0.5 if request.is_probe else 0)  # The game is over before the outage is certain.
        return Reply(503)

    provider.script = fail
    played = await play(calling("call()\nanswer()"), "sys.exit(1)")
    assert played.outcome == ("InitializationError", "seat2", "StartFailed")


async def test_a_lost_gateway_ends_the_game_as_the_platforms_fault(play, matches, monkeypatch):
    monkeypatch.setattr(gateway_client, "PATIENCE_SECONDS", 0.001)
    waits = calling("call()\nsys.stdin.read()")
    played = await play_through(f"http://127.0.0.1:{free_port()}", matches, waits)
    assert played.outcome == ("Error", "platform", "ModelOutage")


async def test_a_call_that_fails_for_the_bot_alone_earns_it_nothing(play, provider):
    provider.script = lambda request: Reply(200 if request.is_probe else 500)
    assert (await play(CALLS_AND_DIES)).outcome == ITS_OWN_LOSS
    assert provider.requests[-1].is_probe


async def test_nor_does_a_broken_model_that_it_went_looking_for(play, provider):
    provider.script = lambda request: Reply(500 if request.body.get("model") == "big-broken" else 200)
    assert (await play(calling("answer(1)\ncall('big-broken')\nsys.exit(1)"))).outcome == ITS_OWN_LOSS


REFUSALS = {
    "no credits": ({"model_tokens": 0}, "small", 200, "BudgetSpent", True),
    "a model that is not allowed": ({}, "unlisted", 200, "ModelNotAllowed", True),
    "a call that the provider turns down": ({}, "small", 400, "BadCall", True),
    "the provider's own rate": ({}, "small", 429, "RateLimited", False),
}


@pytest.mark.parametrize(("seat", "model", "status", "cause", "is_own"), REFUSALS.values(), ids=REFUSALS)
async def test_the_verdict_counts_refused_calls_and_says_why(
    play, provider, seat, model, status, cause, is_own
):
    provider.script = lambda request: Reply(status)
    played = await play(Bot(calling(f"call({model!r}), call({model!r})\nanswer()"), seat=seat))
    figures, other = played.verdict.seats
    assert (figures.model_use.refused_calls, figures.model_refusal, other.model_refusal) == (2, cause, None)
    assert figures.is_denied_models_by_its_author is is_own
    assert played.verdict.message.startswith("Over. One had 2 of its 2 calls to models refused.")


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "You have reached your specified API usage limits."),
        (429, "enforced_spend_limit_reached"),
        (429, "Your prepayment credits are depleted."),
        (402, "Your prepayment credits are depleted."),
        (400, "This key needs the header anthropic-workspace-id."),
    ],
)
async def test_a_provider_at_its_spending_cap_is_the_platforms_fault(play, provider, status, words):
    provider.script = lambda request: Reply(status, message=words)
    assert (await play(CALLS_AND_DIES)).outcome == ("Error", "platform", "ModelKeyRefused")


async def test_without_a_gateway_a_bot_is_refused_and_the_verdict_says_so(matches):
    played = await play_through(None, matches, calling("answer(1)\ntell(call())\nsys.exit(1)"))
    assert (found_by(played), played.outcome) == (403, ITS_OWN_LOSS)
    assert "no model gateway" in played.verdict.message


async def test_prompts_and_replies_are_in_the_seats_own_log_alone(play):
    played = await play(calling("call(system='Rules. ' * 50), call(system='Rules. ' * 50)\nanswer()"))
    asked, answered, asked_again, _ = played.logs(1)["prompts.log"].splitlines()

    assert ("Rules." in asked, "Move?" in asked, TEXT in answered) == (True, True, True)
    assert "Rules." not in asked_again
    assert [seat.models for seat in played.verdict.seats] == [["small"], None]
    public = played.unzipped(played.report.outputs.proxy_log)
    assert "Move?" not in f"{played.logs(2)} {public} {played.verdict}"
