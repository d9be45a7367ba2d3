import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from typer.testing import CliRunner

from arena_core.errors import InputError
from arena_core.verdict import ModelUse, SeatVerdict
from arenactl.commands.server import app

from tests.support.arena import global_id, manage
from tests.support.ladder import plain_bots, user, verdict

# isort: split
from arena_server.api.result_types import ending_of
from arena_server.authors import playing
from arena_server.credits.ledger import Funds, funds_of
from arena_server.credits.models import Hold, Line
from arena_server.credits.prizes import prize_by_place
from arena_server.credits.staff import grant_credits, set_model_budget, set_stakes
from arena_server.ladder import budgets, calendar, results
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Competition, Match, exclusively
from arena_server.staff.competitions import add_competition, set_competition


def funds(name):
    return funds_of(user(name).pk)


def lines(name):
    return list(Line.objects.filter(user=user(name)).order_by("pk").values_list("kind", "amount"))


def prizes():
    return dict(Line.objects.filter(kind="prize").values_list("bot__name", "amount"))


def budgets_of(match):
    return {seat.bot.name: budgets.model_tokens(seat) for seat in match.participations.all()}


def finish(referee, match, type="Tie", fault="none", **tokens):
    seats = [
        SeatVerdict(name=bot.name, model_use=ModelUse(total_tokens=tokens.get(bot.name, 0)))
        for bot in (match.bots[0], match.bots[1])
    ]
    whole = verdict(type, fault).but(seats=seats)
    return results.record(match, results.Submission(ending_of(type), replay=referee.replay, verdict=whole))


def enter(name, competition):
    bot = Bot.objects.get(name=name)
    playing.enter(bot.owner, bot, competition)


@pytest.fixture
def rivals(arena):
    """Alice's A and Bob's B, in a game of 1,000 tokens a seat. She has 1,500 credits, and he 300."""
    plain_bots("A"), plain_bots("B", "bob")
    set_model_budget("tiles", 1000), grant_credits(1500, ["alice"]), grant_credits(300, ["bob"])


def test_a_claim_holds_what_each_can_pay_and_the_result_charges_once(rivals, referee):
    add_competition("Cup", "AB")
    first, second = referee.claim(), referee.claim()

    assert [budgets_of(first), budgets_of(second)] == [{"A": 1000, "B": 300}, {"A": 500, "B": 0}]
    assert funds("alice") == Funds(1500, 1500)

    finish(referee, first, A=40, B=10**30)
    with pytest.raises(results.AlreadyFinishedError):
        finish(referee, first, A=40)
    assert (funds("alice"), funds("bob")) == (Funds(1460, 500), Funds(0, 0))

    finish(referee, second, A=-5, B=7)
    assert lines("alice") == [("grant", 1500), ("model_use", -40)]
    assert lines("bob") == [("grant", 300), ("model_use", -300)]
    assert not Hold.objects.exists()


def test_parallel_claims_hold_no_more_than_there_is(rivals, referee):
    add_competition("Cup", "AB", unfinished_round_limit=6)

    def claim(_):
        try:
            return budgets_of(referee.claim())["A"]
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(claim, range(6))) == [0, 0, 0, 0, 500, 1000]


def test_the_client_hears_the_budgets(rivals, client):
    manage.add_match("A", "B")
    number = client.claim()["databaseId"]
    query = "query($id: ID!) { node(id: $id) { ... on MatchType { modelTokens } } }"

    assert client.data(query, id=global_id("MatchType", number))["node"] == {"modelTokens": [750, 750]}


def test_a_bot_that_uses_no_model_holds_none_of_the_credits_that_an_agent_needs(rivals, referee):
    Bot.objects.filter(name="A").update(uses_models=True)
    playing.request_matches(user("bob"), [Bot.objects.get(name="A"), Bot.objects.get(name="B")])
    assert budgets_of(referee.claim()) == {"A": 300, "B": 0}


def test_a_version_that_has_twice_left_its_budget_unused_holds_no_more(rivals, referee):
    add_competition("Cup", "AB")
    for _ in range(2):
        finish(referee, referee.claim(), B=1)
    assert budgets_of(referee.claim()) == {"A": 0, "B": 298}


def test_a_match_that_the_platform_lost_is_refunded_and_a_crash_is_not(rivals, referee):
    add_competition("Cup", "AB", round_limit=2)

    finish(referee, referee.claim(), "Error", "platform", A=100)
    results.time_out(referee.claim())
    assert funds("alice") == Funds(1500, 0)
    finish(referee, referee.claim(), "Player1Crash", "seat1", A=60)

    assert lines("alice")[1:] == [("model_use", -100), ("model_refund", 100), ("model_use", -60)]


def test_a_result_that_is_undone_charges_nothing(rivals, referee):
    add_competition("Cup", "AB")
    match = referee.claim()
    with exclusively():
        finish(referee, match, A=100)
        transaction.set_rollback(True)

    assert funds("alice") == Funds(1500, 1000)


def test_a_request_spends_only_the_requesters_credits(rivals, referee):
    playing.request_matches(user("bob"), [Bot.objects.get(name="A"), Bot.objects.get(name="B")])
    match = referee.claim()
    assert budgets_of(match) == {"A": 150, "B": 150}

    finish(referee, match, A=100, B=20)

    assert (funds("alice"), funds("bob")) == (Funds(1500, 0), Funds(180, 0))


def test_a_game_without_models_holds_nothing_and_never_reads_the_ledger(rivals, referee):
    set_model_budget("tiles", 0), add_competition("Cup", "AB")
    with CaptureQueriesContext(connection) as queries:
        match = referee.claim()

    assert budgets_of(match) == {"A": 0, "B": 0}
    assert [query for query in queries if "credits_line" in query["sql"]] == []


def test_the_database_refuses_to_change_the_ledger(rivals):
    for change in (
        Line.objects.all().delete,
        lambda: Line.objects.update(amount=9),
        Line.objects.last().save,
    ):
        with pytest.raises(IntegrityError, match="append-only"):
            change()

    assert lines("alice") == [("grant", 1500)]


def test_a_fee_is_paid_once_by_those_who_can_and_refunded_to_those_who_never_play(rivals, referee):
    plain_bots("CD")
    cup = add_competition("Cup", game="tiles", round_limit=1)
    set_stakes("Cup", entry_fee=400)

    with pytest.raises(RefusedError, match="costs 400 credits, and you have 300 available"):
        enter("B", cup)
    enter("A", cup), enter("C", cup), enter("D", cup)
    for name in "AD":
        playing.leave(user("alice"), Bot.objects.get(name=name), cup)
    enter("A", cup)
    assert (funds("alice").balance, funds("bob").balance, cup.entries.count()) == (300, 300, 3)

    referee.play_all()
    assert lines("alice")[1:] == [("fee", -400)] * 3 + [("fee_refund", 400)]
    assert Line.objects.get(kind="fee_refund").bot.name == "D"


def test_held_credits_pay_no_fee_and_are_not_taken_back(rivals, referee):
    add_competition("Ladder", "AB")
    cup = add_competition("Cup", game="tiles")
    set_stakes("Cup", entry_fee=600), referee.claim()

    with pytest.raises(RefusedError, match="500 available, and running matches hold 1,000 more"):
        enter("A", cup)
    with pytest.raises(InputError, match="cannot be taken back"):
        grant_credits(-501, ["alice"])


@pytest.mark.parametrize(
    ("options", "paid"),
    [
        ({"round_limit": 1}, {"A": 500, "B": 300, "C": 200}),
        ({"format": "single-elimination"}, {"A": 500, "B": 300, "C": 100, "D": 100}),
        ({"format": "double-elimination"}, {"A": 500, "B": 300, "C": 200}),
        ({"final_rounds": 1, "deadline": "now"}, {"A": 500, "B": 300, "C": 200}),
    ],
    ids=["ladder", "single elimination", "double elimination", "final"],
)
def test_prizes_follow_the_final_places_and_are_paid_once(arena, referee, options, paid):
    plain_bots("AC"), plain_bots("BD", "bob")
    add_competition("Cup", "ABCD", **options)
    set_stakes("Cup", prize_pool=1000, prize_shares="50, 30, 20")

    referee.play_all()
    with exclusively():
        calendar.close_if_over(Competition.objects.get())

    assert prizes() == paid
    assert (funds("alice").balance, funds("bob").balance) == (500 + paid["C"], 300 + paid.get("D", 0))
    with pytest.raises(InputError, match="are final"):
        set_stakes("Cup", prize_pool=5)


def test_a_bracket_that_is_closed_early_pays_those_who_are_still_in_it(arena, referee):
    add_competition("Cup", plain_bots("ABCD"), format="single-elimination")
    set_stakes("Cup", prize_pool=900, prize_shares="60,30,10")
    referee.play_all(most=1)

    set_competition("Cup", status="closed")

    assert prizes() == {"A": 300, "B": 300, "C": 300}


def test_a_competition_that_never_played_pays_no_prize(rivals):
    cup = add_competition("Cup", game="tiles")
    set_stakes("Cup", entry_fee=100, prize_pool=900), enter("A", cup), enter("B", cup)

    set_competition("Cup", status="closed")

    assert (prizes(), funds("alice").balance, funds("bob").balance) == ({}, 1500, 300)
    assert not Match.objects.filter(status="Finished").exists()


def test_ties_share_and_no_pool_is_overpaid():
    assert prize_by_place(1000, [50, 30, 20], [1, 1, 3, 3, 3]) == {1: 400, 3: 66}
    assert prize_by_place(1000, [50, 30, 20], [2]) == {2: 300}
    rng = random.Random(0)
    for _ in range(500):
        pool, places = rng.randrange(10**6), [rng.randint(1, 6) for _ in range(rng.randrange(8))]
        each = prize_by_place(pool, [40, 30, 20, 10], places)
        paid = [each[place] for place in sorted(places)]
        assert sum(paid) <= pool
        assert paid == sorted(paid, reverse=True)


def test_staffs_commands(rivals, monkeypatch):
    monkeypatch.setattr("arena_server.startup.open_arena", lambda folder: None)  # The fixture's is open.
    manage.add_user("runner", client=True), add_competition("Cup", game="tiles")

    def run(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout

    assert run("grant-credits 100 alice bob") == "alice now has 1,600 credits.\nbob now has 400 credits.\n"
    run("grant-credits 50 bob --take-back --note Oops")
    head, latest = run("statement bob --lines 1").splitlines()
    assert (head, latest.split()[2:]) == ("bob has 350 available.", ["-50", "350", "From", "staff,", "Oops"])
    assert "entry fee: 7" in run("set-stakes Cup --entry-fee 7")
    assert run("set-model-budget chess 2000") == "At most 2,000 tokens a seat in chess.\n"
    mistakes = {
        "grant-credits 5 alice nobody": "no user 'nobody'",
        "grant-credits 5 runner": "is an arena client",
        f"grant-credits {10**30} alice": "at a time",
        "set-stakes Cup --prize-shares 50,30": "add up to 80",
        "set-stakes Cup --prize-shares half": "whole percentages",
        "set-stakes Cup --entry-fee -1": "Bad entry fee",
        "set-model-budget go 5": "no game 'go'",
        f"set-model-budget tiles {2**31}": "Bad tokens",
    }
    for line, words in mistakes.items():
        with pytest.raises(InputError, match=words):
            run(line)
    assert funds("alice").balance == 1600
