"""A claim's identity, its renewal, what a client can play, and who repeats a lost match."""

import json
from dataclasses import dataclass
from datetime import timedelta

import pytest
from django.conf import settings
from django.db.models import F

from arena_core.bots import BotType
from arena_core.images import Registries

from tests.support.arena import Caller, manage, zip_of
from tests.support.ladder import entry, plain_bots, user, verdict

# isort: split
from arena_server.authors.bots import Changes, create_bot, update_bot
from arena_server.credits.ledger import Funds, funds_of
from arena_server.credits.staff import grant_credits, set_model_budget
from arena_server.ladder import leases, upkeep
from arena_server.ladder.queue import locked_bots
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Competition, Lease, Match, Race, SeenSlot
from arena_server.staff.competitions import add_competition
from arena_server.staff.upkeep import cancel_match

CLAIM = """mutation($slot: String, $holder: String, $abilities: [AbilityInput!]) {
    getNextMatch(slot: $slot, holder: $holder, abilities: $abilities) {
        match { id databaseId seed claimId participant1 { name } participant2 { name } } } }"""
RENEW = """mutation($match: Int!, $claim: String!) {
    renewClaim(match: $match, claimId: $claim) { isWanted renewInSeconds } }"""


@dataclass
class Client:
    caller: Caller
    holder: str

    def claim(self, slot=None, **ability):
        return self.caller.data(CLAIM, slot=slot, holder=self.holder, abilities=[ability])["getNextMatch"][
            "match"
        ]

    def renew(self, match):
        return self.caller.data(RENEW, match=match["databaseId"], claim=match["claimId"])["renewClaim"][
            "isWanted"
        ]

    def submit(self, match, type="Player1Win", **fields):
        """Whether the arena took it."""
        reply = self.caller.submit(match, type, claimId=match["claimId"], **fields).json()
        return bool((reply["data"]["submitResult"] or {}).get("result"))

    def fail(self, match, fault):
        assert self.submit(match, "Error", verdict=verdict("Error", fault).to_json())

    def show(self, match, frame):
        batch = {"claimId": match["claimId"], "attempt": 1, "first": 0, "frames": [frame]}
        path = f"/api/matches/{match['databaseId']}/frames/"
        return self.caller.http.post(path, json=batch, headers=self.caller.headers).status_code


@pytest.fixture
def one(arena):
    return Client(arena.client("one"), "first")


@pytest.fixture
def two(arena):
    return Client(arena.client("two"), "second")


def pass_ticks(count):
    for _ in range(count):
        Lease.objects.update(ticked=F("ticked") - timedelta(seconds=leases.tick_seconds()))
        leases.tick()


def lapse():
    pass_ticks(leases.TICKS)


def age(minutes):
    gap = timedelta(minutes=minutes)
    Match.objects.update(started=F("started") - gap, created=F("created") - gap)
    SeenSlot.objects.update(since=F("since") - gap)
    upkeep.cancel_overdue()


def test_a_renewed_claim_outlasts_the_arenas_timeout(one, two):
    manage.add_match(*plain_bots("AB"))
    match = one.claim()
    age(10 * 60)
    for _ in range(3):
        pass_ticks(leases.TICKS - 3)
        assert one.renew(match)
        assert two.claim() is None
    assert one.submit(match)


def test_an_untrusted_client_cannot_renew_past_the_games_limit(arena, two):
    manage.add_match(*plain_bots("AB", zip_is_public=True, data_is_public=True))
    stranger = Client(arena.client("stranger", untrusted=True), "third")
    match = stranger.claim()
    age(4 * 60 + 59)
    assert two.claim() is None
    age(2)
    assert (two.claim()["seed"], stranger.renew(match)) == (match["seed"], False)


def test_a_silent_clients_match_is_freed_with_its_number_seed_locks_and_credits(arena, one, two):
    add_competition("Cup", plain_bots("AB", data_enabled=True))
    grant_credits(500, ["alice"]), set_model_budget("tiles", 100)
    match = one.claim()
    assert one.show(match, "old") == 204
    lapse()

    assert arena.http.get("/api/v1/matches/1/").json()["status"] == "Queued"
    assert arena.http.get("/watch/playlist").json() == {"matches": []}
    assert 'class="score live"' not in arena.http.get("/queue/").text
    with pytest.raises(RefusedError, match="frozen"):
        update_bot(
            user("alice"), Bot.objects.get(name="A"), Changes(data=arena.file("d", zip_of({"a": "1"})))
        )

    again = two.claim()
    assert again | {"claimId": match["claimId"]} == match != again
    assert (funds_of(user("alice").pk), two.claim("other")) == (Funds(500, 200), None)
    assert (one.renew(match), one.show(match, "late"), one.submit(match)) == (False, 403, False)
    assert two.show(again, "new") == 204
    assert arena.http.get("/watch/matches/1?attempt=1&frames=1").json()["frames"] == ["new"]
    assert two.submit(again)
    assert entry("A").matches == 1


def test_an_earlier_claim_of_the_same_client_opens_nothing(one):
    manage.add_match(*plain_bots("AB"))
    match = one.claim()
    lapse()
    again = one.claim()
    assert (one.renew(match), one.show(match, "late"), one.submit(match)) == (False, 409, False)
    form = {"match": 1, "type": "Error", "game_steps": 0, "claim_id": match["claimId"]}
    assert one.caller.rest("submit-result/", json=form).status_code == 400
    assert one.submit(again)


def test_a_late_result_or_renewal_is_taken_if_nobody_else_has_claimed(one, two):
    manage.add_match(*plain_bots("AB"), count=2)
    first, second = one.claim("a"), one.claim("b")
    lapse()
    assert one.claim("c") is None  # Slots a and b may yet come back.
    assert (one.submit(first), one.renew(second)) == (True, True)
    assert (two.claim(), one.claim("b")) == (None, second)


def test_time_in_which_the_arena_was_down_does_not_count(one, two):
    manage.add_match(*plain_bots("AB"))
    one.claim()
    Lease.objects.update(ticked=F("ticked") - timedelta(hours=5))
    for _replica in range(leases.TICKS):
        leases.tick()
    assert two.claim() is None


def test_a_match_that_three_claims_in_a_row_do_not_survive_is_cancelled(one):
    manage.add_match(*plain_bots("AB"))
    for _ in range(3):
        assert one.claim()["databaseId"] == 1
        lapse()
    assert (one.claim(), Match.objects.get().result.type) == (None, "MatchCancelled")


def test_a_client_that_never_renews_keeps_the_timeout_even_on_a_freed_match(one, client):
    manage.add_match(*plain_bots("AB"))
    match = one.claim()
    lapse()
    taken = client.claim()
    lapse()
    assert (one.claim(), one.submit(match)) == (None, False)
    client.finish(taken)


def test_a_cancelled_or_unknown_match_is_not_wanted(one, two):
    manage.add_match(*plain_bots("AB"))
    match = one.claim()
    assert [two.renew(match), one.renew(match | {"databaseId": 99}), one.renew(match)] == [False, False, True]
    cancel_match(1)
    assert not one.renew(match)


def test_a_second_client_on_one_token_is_told(one):
    manage.add_match(*plain_bots("AB"))
    one.claim()
    reply = one.caller.graphql(CLAIM, holder="second").json()
    assert "Another client is playing match 1" in reply["errors"][0]["message"]
    assert "Another client" in one.caller.rest("next-match/").json()["detail"]


def java_bot(name):
    plain_bots([name])
    Bot.objects.filter(name=name).update(type="java")
    return name


def test_a_client_gets_only_what_it_can_play(one, two):
    manage.add_match(java_bot("J"), *plain_bots("A"))
    add_competition("Cup", ["A", "J"])
    assert one.claim(botTypes=["python", "cobol"]) is one.claim(seats=[3]) is one.claim(game="chess") is None
    assert [two.claim(slot, botTypes=["python", "java"], seats=[2, 3])["databaseId"] for slot in "ab"] == [
        1,
        2,
    ]


def test_a_bot_that_calls_models_waits_for_a_client_that_has_them_if_there_is_one(one, two):
    bots = plain_bots("AB", uses_models=True)
    manage.add_match(*bots)
    assert one.claim("a", models=False)
    assert two.claim() is None
    manage.add_match(*bots)
    assert one.claim("b", models=False) is None
    assert two.claim()


def test_a_bot_that_no_client_can_run_holds_nothing_up(arena, one):
    add_competition("Cup", [*plain_bots("AB"), java_bot("J")], round_limit=2, unfinished_round_limit=1)
    assert one.submit(one.claim(botTypes=["python"]))
    upkeep.keep_up()
    assert one.claim(botTypes=["python"]) is None  # A client with Java may be about to come.

    age(11)
    upkeep.keep_up()
    assert one.submit(one.claim(botTypes=["python"]))
    assert [row.matches for row in manage.standings("Cup") if row.name != "J"] == [2, 2]
    assert (entry("J").matches, entry("J").competition.status) == (0, "closed")


def test_such_a_bots_trial_fails_with_the_cause(arena, one):
    add_competition("Cup", [java_bot("J")])
    update_bot(user("alice"), Bot.objects.get(), Changes(zip=arena.file("J.zip", zip_of({"J.jar": "x"}))))
    assert one.claim(botTypes=["python"]) is None
    age(11)
    upkeep.keep_up()
    version = Bot.objects.get().latest_version
    assert (version.state, "No client of this arena can run java bots" in version.note) == ("failed", True)


def test_a_match_that_one_client_lost_is_queued_again_for_another_with_the_same_deal(arena, one, two):
    assert two.claim() is None
    add_competition("Cup", plain_bots("AB", data_enabled=True), round_limit=1)
    lost = one.claim()
    one.fail(lost, "platform")
    assert one.claim() is None
    with pytest.raises(RefusedError, match="frozen"):  # Its author has seen the deal in its log.
        update_bot(
            user("alice"), Bot.objects.get(name="A"), Changes(data=arena.file("d", zip_of({"a": "1"})))
        )
    again = two.claim()
    assert (again["databaseId"], again["seed"]) == (2, lost["seed"])


def test_the_client_that_lost_it_gets_it_in_the_end(one, two):
    assert two.claim() is None
    manage.add_match(*plain_bots("AB"))
    one.fail(one.claim(), "platform")
    age(11)
    assert one.claim()["databaseId"] == 2


def test_it_is_not_queued_again_for_a_cause_that_would_recur_or_for_another_token_of_one_client(arena, one):
    twin = Client(arena.client("twin"), one.holder)
    assert twin.claim() is None
    manage.add_match(*plain_bots("AB"))
    one.fail(one.claim(), "platform")
    assert Client(arena.client("two"), "second").claim() is None
    manage.add_match("A", "B")
    one.fail(one.claim(), "game")
    assert list(Match.objects.values_list("attempt", "status")) == [(1, "Finished")] * 2


def test_only_its_client_is_told_a_claims_id(arena, one, two):
    manage.add_match(*plain_bots("AB"))
    match = one.claim()
    read = "query($id: ID!) { node(id: $id) { ... on MatchType { claimId } } }"
    for caller in (two.caller, arena.user("staff", staff=True)):
        assert match["claimId"] not in json.dumps(caller.data(read, id=match["id"]))


def ended_unplayed():
    upkeep.keep_up()
    return list(Match.objects.filter(result__type="Error").order_by("pk").values_list("pk", flat=True))


def test_an_untrusted_client_keeps_open_only_the_matches_that_it_may_play(arena, one):
    add_competition("Cup", [*plain_bots("A"), java_bot("J")], round_limit=1)
    assert one.claim(botTypes=["python"]) is None
    assert Client(arena.client("stranger", untrusted=True), "third").claim() is None
    age(11)
    Match.objects.update(requires_trusted_client=False)
    Bot.objects.update(zip_is_public=True, data_is_public=True)
    assert ended_unplayed() == []
    Bot.objects.filter(name="A").update(zip_is_public=False)
    assert ended_unplayed() == [1]


def test_two_bots_that_no_one_client_can_run_together_hold_nothing_up(one, two):
    add_competition("Cup", [*plain_bots("N"), java_bot("J")], round_limit=1)
    Bot.objects.filter(name="N").update(type="nodejs")
    assert one.claim(botTypes=["java"]) is two.claim(botTypes=["nodejs"]) is None
    age(11)
    assert ended_unplayed() == [1]
    assert "java and nodejs bots" in Match.objects.get().result.parsed_verdict.message


def test_nor_does_a_freed_match_that_only_its_lost_client_could_play(one, two):
    add_competition("Cup", [*plain_bots("A"), java_bot("J")], round_limit=1)
    assert (bool(one.claim()), two.claim(botTypes=["python"])) == (True, None)
    lapse()
    age(61)
    assert ended_unplayed() == []
    SeenSlot.objects.filter(holder=one.holder).update(seen=F("since"))
    assert ended_unplayed() == [1]


def test_a_client_that_leaves_a_type_out_for_a_few_minutes_loses_it_no_match(one, two):
    assert one.claim() is None
    add_competition("Cup", [*plain_bots("A"), java_bot("J")], round_limit=1)
    assert two.claim(botTypes=["python"]) is None
    age(11)
    assert one.claim(botTypes=["python"]) is None
    assert ended_unplayed() == []


def test_a_bot_does_not_wait_for_models_at_a_client_that_cannot_run_its_match(one, two):
    manage.add_match(*plain_bots("A", uses_models=True), java_bot("J"))
    assert two.claim(botTypes=["python"]) is None
    assert one.claim(models=False)


def test_a_freed_match_of_a_frozen_competition_gives_up_its_locks_in_time(one, two):
    add_competition("Cup", plain_bots("AB", data_enabled=True))
    lost = one.claim()
    Competition.objects.update(status="frozen")
    lapse()
    assert (two.claim(), len(locked_bots())) == (None, 2)
    age(61)
    assert (two.claim(), locked_bots()) == (None, set())
    Competition.objects.update(status="open")
    assert two.claim()["seed"] == lost["seed"]


def test_an_image_is_taken_by_digest_from_allowed_registries_and_goes_only_to_clients_that_ask(
    arena, one, monkeypatch
):
    def upload(image):
        archive = arena.file("I.zip", zip_of({"arena-bot.yaml": f"image: {image}"}))
        create_bot(user("alice"), "I", BotType.IMAGE, Race.RANDOM, archive, data_enabled=False, game=None)

    plain_bots("A")
    digest = f"@sha256:{'0' * 64}"
    with pytest.raises(RefusedError, match="takes no bots that are images"):
        upload(f"bots.example/course/bot{digest}")
    monkeypatch.setattr(settings, "BOT_REGISTRIES", Registries.parse("bots.example/course", ""))
    with pytest.raises(RefusedError, match=r"Push it to bots\.example/course"):
        upload(f"bots.example/other/bot{digest}")
    with pytest.raises(RefusedError, match="A tag can be moved"):
        upload("bots.example/course/bot:1")
    upload(f"bots.example/course/bot{digest}")
    manage.add_match("I", "A")
    assert one.claim() is arena.client("released").claim() is None
    assert one.claim(botTypes=["python", "image"])
