"""Credit packs and supporters, against stand-ins for Polar and Patreon."""

from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import uuid4

import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arena_core.errors import InputError, OutageError

from tests.support.arena import manage
from tests.support.ladder import plain_bots, user
from tests.support.payments import VARIABLES, Providers, patreon_webhook, polar_webhook
from tests.support.website import text_of

# isort: split
from allauth.socialaccount.models import SocialAccount
from allauth.socialaccount.providers.patreon.views import PatreonOAuth2Adapter

from arena_server.credits import ledger
from arena_server.credits.models import Hold, Line
from arena_server.credits.staff import grant_credits, set_model_budget
from arena_server.models import User, exclusively
from arena_server.options import read_options
from arena_server.payments import polar, staff, supporters
from arena_server.payments.models import CreditPack, Patron

pytestmark = pytest.mark.slow

PRODUCT = str(uuid4())


@pytest.fixture(scope="module")
def stand_ins():
    with Providers() as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr("polar.v2026_10.client.SERVERS", {"production": server.url})
        patch.setattr("arena_server.payments.patreon.API", server.url)
        patch.setattr(PatreonOAuth2Adapter, "access_token_url", f"{server.url}/token")
        patch.setattr(PatreonOAuth2Adapter, "profile_url", f"{server.url}/v2/identity")
        patch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture(scope="module")
def server_variables(stand_ins, storage):
    return VARIABLES | storage


@pytest.fixture
def outside(stand_ins, arena):
    stand_ins.reset()
    staff.set_pack(PRODUCT, 1000, "$5")
    return stand_ins


def order_of(name, outside):
    polar.begin_checkout(user(name), CreditPack.objects.get())
    return outside.pay()


def funds(name="alice"):
    return ledger.funds_of(user(name).pk)


def spend(name, amount):
    with exclusively():
        if amount := min(amount, funds(name).available):
            ledger.post(user(name).pk, Line.Kind.FEE, -amount, "")
    return amount


def test_an_author_buys_a_pack_and_gets_what_the_checkout_promised(arena, outside, visit):
    alice, buy = visit("alice"), f"/my/credits/buy/{CreditPack.objects.get().pk}/"
    assert "Buy 1,000 credits for $5" in alice.read("/my/credits/")
    assert alice.submit(buy).headers["Refresh"] == f"0; url={outside.url}/pay"
    outside.is_down = True
    assert "you paid nothing" in text_of(alice.submit(buy))
    staff.set_pack(PRODUCT, 0, "")

    assert "once Polar has told us" in text_of(alice.get("/my/credits/bought/", follow_redirects=True))
    assert funds().balance == 0
    assert arena.http.post(**polar_webhook(outside.pay(), "order.paid")).status_code == 202
    page = alice.read("/my/credits/")
    assert ("+1,000" in page, "Buy" in page) == (True, False)


def test_a_forged_or_unknown_webhook_changes_nothing(arena, outside):
    order, long_ago = order_of("alice", outside), datetime.now(UTC) - timedelta(hours=1)
    signed, outside.members = polar_webhook(order), {"p": "Gold"}
    answers = [
        (polar_webhook(order, secret="whsec_b3RoZXI="), 403),
        (polar_webhook(order, at=long_ago), 403),
        (signed | {"headers": {}}, 403),
        (signed | {"content": signed["content"].replace("1000", "9000")}, 403),
        (polar_webhook({"id": "x"}), 400),
        (polar_webhook(order, "order.teleported"), 202),
        (polar_webhook(order | {"status": "pending", "paid": False}, "order.created"), 202),
        (polar_webhook(order | {"metadata": {}}), 202),
        (polar_webhook(order | {"product_id": str(uuid4())}), 202),
        (polar_webhook(order | {"metadata": order["metadata"] | {"arena_user": user("bob").pk}}), 202),
        (patreon_webhook("p", secret="other"), 403),
        (patreon_webhook("p") | {"headers": {"X-Patreon-Signature": b"\xe9"}}, 403),
        (patreon_webhook("../p"), 400),
        (patreon_webhook("p", campaign="78"), 202),
        (patreon_webhook("p", event="posts:publish"), 202),
        (signed | {"url": "/webhooks/models/"}, 404),
    ]
    assert [arena.http.post(**sent).status_code for sent, _ in answers] == [status for _, status in answers]
    assert (Line.objects.count(), Patron.objects.count()) == (0, 0)


DEEDS = st.lists(
    st.one_of(
        st.tuples(st.just("buy"), st.none()),
        st.tuples(st.just("refund"), st.sampled_from([1, 125, 500])),
        st.tuples(st.just("pledge"), st.sampled_from(["Bronze", "Gold supporter", "Fan", "", None])),
        st.tuples(st.sampled_from(["spend", "grant"]), st.sampled_from([300, 1500])),
        st.tuples(st.just("deliver"), st.none()),
    ),
    min_size=4,
    max_size=12,
)
NAMES = (f"buyer{number}" for number in count())


@given(DEEDS, st.randoms(use_true_random=False), st.booleans())
@settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
def test_events_in_any_order_and_number_end_in_the_right_balance_and_tier(
    arena, outside, deeds, chance, are_some_lost
):
    manage.add_user(name := next(NAMES))
    SocialAccount.objects.create(user=user(name), provider="patreon", uid=name)
    outside.orders, outside.members, sent, own = {}, {}, [], 0

    def deliver(events):
        for event in events:
            assert arena.http.post(**event).status_code == 202

    for deed, figure in [("buy", None), *deeds]:
        if deed == "buy":
            sent.append(polar_webhook(order_of(name, outside), "order.paid"))
        elif deed == "refund":
            sent.append(
                polar_webhook(outside.refund(chance.choice(list(outside.orders)), figure), "order.refunded")
            )
        elif deed == "pledge":
            outside.members = {} if figure is None else {name: figure}
            sent.append(patreon_webhook(name))
        elif deed == "spend":
            own -= spend(name, figure)
        elif deed == "grant":
            own += grant_credits(figure, [name])[0].amount
        else:
            deliver(chance.choices(sent, k=2))
    late = [event for event in sent for _ in range(chance.randint(0 if are_some_lost else 1, 2))]
    deliver(chance.sample(late, len(late)))
    if are_some_lost:
        staff.sweep()

    due = own + sum(1000 - 2 * order["refunded_amount"] for order in outside.orders.values())
    lines = Line.objects.filter(user=user(name))
    assert funds(name) == ledger.Funds(max(due, 0), 0, owed=max(-due, 0))
    assert sum(line.amount for line in lines) == max(due, 0)
    tier = {"Bronze": "bronze", "Gold supporter": "gold"}.get(outside.members.get(name), "free")
    assert user(name).tier_in_effect == tier


def test_no_payment_lifts_a_seat_and_a_refund_in_mid_match_frees_nothing_to_spend(arena, outside, referee):
    manage.add_match(*plain_bots("AB"))
    set_model_budget("tiles", 300)
    arena.http.post(**polar_webhook(order := order_of("alice", outside)))
    match = referee.claim()
    assert list(Hold.objects.values_list("amount", flat=True)) == [300, 300]

    arena.http.post(**polar_webhook(outside.refund(order["id"], 500)))
    assert (funds(), funds().available) == (ledger.Funds(600, 600, owed=600), 0)
    referee.finish(match)
    assert funds() == ledger.Funds(0, 0)


def test_the_sweep_reads_every_page_and_finds_a_chargeback_and_an_outage_changes_nothing(arena, outside):
    orders = [order_of("alice", outside) for _ in range(3)]
    outside.members = {"a": "Gold", "b": "Silver", "c": "Diamond"}
    assert (staff.sweep(), staff.sweep()) == ({"polar": 3, "patreon": 3}, {"polar": 0, "patreon": 0})

    outside.charged_back, outside.is_down = [orders[0]["id"]], True
    del outside.members["c"]
    with pytest.raises(OutageError, match=r"Polar failed \(503\)"):
        staff.sweep()
    assert arena.http.post(**patreon_webhook("c")).status_code == 503
    assert (funds().balance, Patron.objects.get(pk="c").tier) == (3000, "diamond")

    outside.is_down, outside.has_expired = False, True
    assert staff.sweep() == {"polar": 1, "patreon": 1}
    assert (funds().balance, Patron.objects.get(pk="c").tier, outside.refreshes) == (2000, "free", 2)


def test_an_answer_to_an_earlier_question_is_dropped(arena):
    now = datetime.now(UTC)
    supporters.take({"p": "gold"}, now)
    supporters.take({}, now - timedelta(seconds=1), is_everybody=True)
    assert Patron.objects.get().tier == "gold"


def test_a_tier_goes_with_the_link_and_never_lowers_the_one_from_staff(arena, outside, visit):
    def link(visitor):
        there = httpx.URL(visitor.submit("/my/account/connect/patreon/").headers["Refresh"].partition("=")[2])
        back = {"code": "c", "state": there.params["state"]}
        return text_of(visitor.get("/login/patreon/callback/", params=back, follow_redirects=True))

    outside.members, outside.visitor = {"p": "Silver"}, "p"
    arena.http.post(**patreon_webhook("p"))
    User.objects.filter(username="bob").update(tier="gold")
    User.objects.update(password="md5$a$b")
    alice, bob = visit("alice"), visit("bob")

    link(alice)
    assert "Your silver tier" in alice.read("/my/bots/")
    assert "signs in another user" in link(bob)
    alice.submit("/my/account/disconnect/patreon/")
    link(bob)
    tiers = [(each.patreon_tier, each.tier_in_effect) for each in map(user, ("alice", "bob"))]
    assert tiers == [("free", "free"), ("silver", "gold")]


def test_a_blank_secret_or_a_missing_sdk_is_refused_at_the_start(server, monkeypatch):
    monkeypatch.setattr("arena_server.options.find_spec", lambda name: None)
    with pytest.raises(InputError, match="extra `payments`"):
        read_options()
    monkeypatch.setenv("ARENA_SERVER_PATREON_WEBHOOK_SECRET", "\n")
    with pytest.raises(InputError, match="Also set ARENA_SERVER_PATREON_WEBHOOK_SECRET"):
        read_options()
