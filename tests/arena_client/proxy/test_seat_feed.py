"""A seat's feed at the proxy and its session at the arena, over a link that loses messages."""

from hypothesis import given
from hypothesis import strategies as st

from arena_client.proxy.live.seat_feed import KEPT_CHARACTERS, SeatFeed
from arena_core.channel import Advice, Move, Resume
from arena_core.resources.match import Seat
from arena_core.seat_socket import Join, SeatSession

JOIN = Join(ticket="", holder="the-holder")


def a_feed(**seat):
    return SeatFeed(1, Seat(**{"name": "One", "type": "remote", **seat}), step=lambda: 3)


@given(st.lists(st.booleans(), max_size=60))
def test_whatever_is_lost_each_line_and_each_move_arrives_once_and_in_order(losses):
    feed, session, lost = a_feed(), SeatSession(1, "player", JOIN), iter(losses)
    lines, moves = [], []

    def pass_on(*messages):
        for message in messages:
            if not next(lost, False):
                feed.hear(message)

    for turn in range(5):
        feed.tell([f"view {turn}"])
        feed.tell([f"turn {turn}"])
        feed.ask("", deadline=9)
        for _ in range(100):
            for news in feed.news(now=0):
                fresh = None if next(lost, False) else session.from_proxy(news)
                lines += fresh.lines if fresh else []
                if fresh and fresh.question:
                    move = Move(question=fresh.question.number, lines=[f"after {lines[-1]}"])
                    pass_on(session.from_holder(move.to_json(), now=0))
            if feed.has_moved:
                break
            pass_on(*session.resumption())
        moves += feed.take_move()

    assert lines == [f"{kind} {turn}" for turn in range(5) for kind in ("view", "turn")]
    assert moves == [f"after turn {turn}" for turn in range(5)]


def test_one_who_comes_back_after_long_gets_the_lines_that_are_kept():
    feed, session = a_feed(), SeatSession(1, "player", JOIN)
    feed.tell([f"{number:0999}" for number in range(3000)])
    feed.hear(*session.resumption())
    lines = [line for news in feed.news(now=0) for line in session.from_proxy(news).lines]
    assert list(map(int, lines)) == list(range(3000 - KEPT_CHARACTERS // 1000, 3000))


def test_an_ordinary_bot_shows_only_its_notes_and_takes_no_advice_whatever_the_arena_asks():
    feed, advice = a_feed(type="python", zip={"arenaBot": 1}), []
    feed.on_advice = advice.append
    feed.tell(["its cards"])
    feed.take_aside("@note Weak.")
    feed.hear(Resume(seat=1, lines=0, notes=0))
    feed.hear(Advice(seat=1, text="Bluff."))
    assert ([news.type for news in feed.news(now=0)], advice) == (["notes"], [])
