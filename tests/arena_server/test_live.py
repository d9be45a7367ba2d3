"""The arena's sockets. The test is the proxy, the viewers and those at the seats."""

from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.arena import manage
from tests.support.rooms import LiveReferee, visits
from tests.support.seats import Socket

RUN = "0" * 32
QUESTION = {"number": 1, "until": "", "seconds": 60}


class Table:
    def __init__(self, arena, stack):
        manage.add_examples("poker")
        self.alice, self.bob = visits(arena, "alice"), visits(arena, "bob")
        self.referee, self._arena, self._stack = LiveReferee(), arena, stack

    def start(self, *players, **options):
        """Alice opens the room, and Bob takes a seat that is left."""
        room = self.alice.open(*players, **options)
        if None in players:
            self.bob.sit(room)
        self.match = self.referee.claim()

    def proxy(self, run=RUN, key=None):
        socket = self._stack.enter_context(self.referee.dial(self._arena.http.base_url, self.match, key))
        socket.say(attempt=1, run=run)
        return socket

    def join(self, ticket, holder="the-holder", **more):
        socket = self.socket("/live/seat")
        socket.say(type="join", ticket=ticket, holder=holder, **more)
        return socket

    def seat(self, user, number):
        socket = self.join(user.ticket(self.match.pk, number))
        socket.role = socket.hear()["role"]
        return socket

    def viewer(self):
        return self.socket(self._arena.http.get(f"/watch/matches/{self.match.pk}").json()["socket"])

    def socket(self, path):
        return self._stack.enter_context(Socket(self._arena.http.base_url, path))


@pytest.fixture
def table(arena):
    with ExitStack() as stack:
        yield Table(arena, stack)


def rest_of(socket):
    """What it hears until it is closed, and the closing."""
    heard = []
    with pytest.raises(ConnectionClosed) as closed:
        heard.extend(socket.hear() for _ in range(100))
    return heard, closed.value.rcvd


def refusal_of(socket):
    heard, closing = rest_of(socket)
    assert (heard[-1]["type"], closing.code) == ("refusal", 4000)
    return heard[-1]["reason"]


def test_viewers_are_pushed_frames_and_a_proxy_that_dials_again_hears_how_many_came(table):
    table.start("Shark", "Caller")
    proxy, early = table.proxy(), table.viewer()
    assert proxy.hear() == {"frames": 0}
    proxy.say(type="frames", first=0, frames=["a", "b"])
    assert early.hear()["frames"] == ["a", "b"]

    late, again = table.viewer(), table.proxy()
    assert again.hear() == {"frames": 2}
    again.say(type="frames", first=2, frames=["c"])
    assert [(each["first"], each["frames"]) for each in (early.hear(), late.hear())] == [(2, ["c"])] * 2

    table.referee.finish(table.match)
    assert [rest_of(each)[0] for each in (early, late, proxy)] == [[], [], []]


def test_a_viewer_needs_a_pass_for_that_match(table, arena):
    table.start("Shark", "Caller")
    path = arena.http.get(f"/watch/matches/{table.match.pk}").json()["socket"]
    for wrong in (path.replace(f"/{table.match.pk}?", "/999?"), path[:-2], path.partition("?")[0], "/live/"):
        assert rest_of(table.socket(wrong))[1].code == 4000


def test_a_channel_opens_only_with_its_claims_key(table):
    table.start("Shark", "Caller")
    others_key = table.referee.key_of(table.match)
    table.start("Shark", "Caller")
    for key in (others_key, table.alice.token, table.referee.token.digest):
        assert rest_of(table.proxy(key=key))[1].reason == "the arena knows no such claim"


def test_no_second_proxy_may_deal_the_cards_that_a_person_has_seen(table):
    table.start("@me", "Shark")
    table.proxy().hear()
    assert table.proxy().hear() == {"frames": 0}
    assert "seen this game already" in rest_of(table.proxy(run="1" * 32))[1].reason


def test_a_seat_hears_its_own_lines_alone_and_can_move_only_for_itself(table):
    table.start("@me", None)
    proxy, viewer = table.proxy(), table.viewer()
    proxy.hear()
    seats = {1: table.seat(table.alice, 1), 2: table.seat(table.bob, 2)}
    for number in seats:
        proxy.say(type="lines", seat=number, first=0, lines=[f"cards of {number}"], question=QUESTION)
    proxy.say(type="frames", first=0, frames=["the table"])
    assert [seat.hear()["lines"] for seat in seats.values()] == [["cards of 1"], ["cards of 2"]]
    assert viewer.hear()["frames"] == ["the table"]

    seats[1].say(type="move", seat=2, question=1, lines=["fold"])
    assert proxy.next_of("move") == {"type": "move", "seat": 1, "question": 1, "lines": ["fold"]}

    table.referee.finish(table.match, "Player2Win")
    assert [[each.get("rank") for each in rest_of(seat)[0]] for seat in seats.values()] == [[2], [1]]
    assert rest_of(viewer)[0] == []


def test_a_ticket_is_only_for_the_seats_own_user(table, arena):
    table.start("@me", "Shark")
    manage.add_user("staff", staff=True)
    for stranger in (table.bob, visits(arena, "staff")):
        assert "not yours" in stranger.refusal(f"matches/{table.match.pk}/seats/1/ticket/")
    assert "not yours" in table.alice.refusal(f"matches/{table.match.pk}/seats/2/ticket/")


def test_a_ticket_that_is_wrong_used_by_another_replaced_or_late_is_refused(table):
    table.start("@me", None)
    ticket, unused = table.alice.ticket(table.match.pk, 1), table.bob.ticket(table.match.pk, 2)
    first = table.join(ticket)
    first.hear()
    assert refusal_of(table.join("a guess")) == "WrongTicket"
    assert refusal_of(table.join(ticket, holder="somebody-else")) == "TicketInUse"

    second = table.join(ticket)
    assert (second.hear()["seat"], refusal_of(first)) == (1, "Replaced")
    table.alice.ticket(table.match.pk, 1)
    assert (refusal_of(second), refusal_of(table.join(ticket))) == ("Replaced", "WrongTicket")

    table.referee.finish(table.match)
    assert refusal_of(table.join(unused)) == "TooLate"
    assert "is over" in table.alice.refusal(f"matches/{table.match.pk}/seats/1/ticket/")


@pytest.mark.parametrize(
    ("messages", "reason"),
    [
        ([{"type": "move", "question": 1, "lines": ["x" * 2**16]}], "TooLarge"),
        ([{"type": "move", "question": 9, "lines": ["fold"]}] * 21, "TooFast"),
        ([{"type": "move", "question": 1, "lines": ["two\nlines"]}], "BadMessage"),
        ([{"type": "resume", "seat": 2, "lines": 0, "notes": 0}], "BadMessage"),
        ([{"type": "advice", "text": "Fold."}], "NotAllowed"),
    ],
)
def test_a_seats_messages_have_limits(table, messages, reason):
    table.start("@me", "Shark")
    seat = table.seat(table.alice, 1)
    for message in messages:
        seat.say(**message)
    assert refusal_of(seat) == reason


@pytest.mark.parametrize(("allows_advice", "role"), [(False, "author"), (True, "advisor")])
def test_an_author_reads_notes_and_sees_and_advises_only_where_the_room_allows(
    table, arena, allows_advice, role
):
    arena.bot("Mine", game="poker")
    table.start("Mine", "Shark", advice=allows_advice)
    proxy = table.proxy()
    proxy.hear()
    seat = table.seat(table.alice, 1)
    proxy.say(type="lines", seat=1, first=0, lines=["its cards"])
    proxy.say(type="notes", seat=1, first=0, notes=[{"step": 1, "text": "Weak."}])
    heard = [seat.hear()["type"] for _ in range(1 + allows_advice)]
    assert (seat.role, heard) == (role, ["lines", "notes"] if allows_advice else ["notes"])

    seat.say(type="advice", text="Bluff.")
    if allows_advice:
        assert proxy.next_of("advice")["text"] == "Bluff."
        seat.say(type="move", question=1, lines=["fold"])
    assert refusal_of(seat) == "NotAllowed"


def test_one_who_has_two_seats_sees_the_secrets_of_one_at_most(table, arena):
    arena.bots(["Mine", "Other"], game="poker")
    table.start("@me", "Mine", advice=True)
    assert "not yours" in table.alice.refusal(f"matches/{table.match.pk}/seats/2/ticket/")
    table.start("Mine", "Other", advice=True)
    assert [table.seat(table.alice, number).role for number in (1, 2)] == ["author", "author"]
