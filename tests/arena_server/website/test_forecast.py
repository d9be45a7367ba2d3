"""What an author is told that a competition will cost."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.ladder import plain_bots, user

# isort: split
from arena_server.credits import ledger
from arena_server.credits.forecast import forecast
from arena_server.credits.models import Line
from arena_server.credits.staff import grant_credits, set_model_budget, set_stakes
from arena_server.models import Bot, Competition, Round
from arena_server.staff.competitions import add_competition, add_season


@pytest.fixture
def agent(arena):
    plain_bots("ABC", "bob"), plain_bots(["Agent"], uses_models=True)
    set_model_budget("tiles", 1000)
    return Bot.objects.get(name="Agent")


def test_it_goes_by_the_budget_until_the_bot_has_paid_for_matches(agent, visit):
    season = add_season("Autumn")
    ladder = add_competition("Ladder", "ABC", round_limit=4, season="Autumn", status="created")
    set_stakes("Ladder", entry_fee=50)
    alice, pages = visit("alice"), (f"/competitions/{ladder.pk}/", f"/seasons/{season.pk}/")
    assert all(
        "Up to 12,050 credits: a fee of 50, and 12 matches at 1,000" in alice.read(page) for page in pages
    )

    grant_credits(500, ["alice"])
    for cost in (100, 200):
        ledger.post(user("alice").pk, Line.Kind.MODEL_USE, -cost, "", bot=agent)
    assert "About 1,850 credits" in alice.read(pages[0])


def test_the_count_is_what_a_round_robin_then_plays(agent, referee):
    expected = forecast(agent, add_competition("Probe", "ABC", round_limit=2, status="created")).matches
    add_competition("Cup", [*"ABC", "Agent"], format="round-robin", round_limit=2)
    assert expected == sum(agent in match.bots for match in referee.play_all()) == 6


def test_an_open_ladder_goes_by_its_pace_and_a_bracket_by_its_depth(agent):
    ladder, now = add_competition("Ladder", "ABC", status="created"), timezone.now()
    assert (forecast(agent, ladder).matches, forecast(agent, ladder).span) == (3, "for each round")
    for number in (1, 2):
        ladder.rounds.create(number=number, finished=now)
    Round.objects.update(started=now - timedelta(days=2))
    assert (forecast(agent, ladder).matches, forecast(agent, ladder).span) == (3 * 30, "for 30 days")
    Competition.objects.update(closes=now + timedelta(days=5))
    assert forecast(agent, Competition.objects.get()).matches == 3 * 5

    cup = add_competition("Cup", "ABC", format="single-elimination", best_of=3, status="created")
    assert forecast(agent, cup).matches == 2 * 3
