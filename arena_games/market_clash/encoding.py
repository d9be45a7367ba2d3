"""Market Clash in numbers, for training. A trained bot carries this file, so it imports nothing of ours.

Every action first cancels the seat's orders.
"""

from typing import Any

Json = dict[str, Any]

TAKES = {"buy 5": 5, "buy 20": 20, "sell 5": -5, "sell 20": -20}
QUOTES = {"bid": ("buy",), "ask": ("sell",), "bid and ask": ("buy", "sell")}
ACTIONS = ("hold", *TAKES, *QUOTES)
QUOTE_SIZE = 10
REACH_CENTS = 12
"""How far past the best price a take goes."""
DEPTH = 5


def observe(turn: Json) -> list[float]:
    bid, ask = _best(turn)
    middle, limit = (bid + ask) / 2, turn["positionLimit"]
    numbers = [
        (turn["signal"] - middle) / 150,
        (turn["lastPrice"] - middle) / 100,
        (ask - bid) / 100,
        turn["shares"] / limit,
        turn["cash"] / (limit * middle),
        turn["makerFee"] / 10,
        turn["takerFee"] / 10,
        turn["stepsLeft"] / (turn["step"] + turn["stepsLeft"]),
        sum(size for _, size in turn["trades"]) / 50,
        sum(abs(size) for _, size in turn["trades"]) / 100,
        *(_size(turn[part], side) / 50 for part in ("orders", "fills") for side in ("buy", "sell")),
    ]
    for levels in (turn["bids"], turn["asks"]):
        for price, size in [*levels, *[(middle, 0)] * DEPTH][:DEPTH]:
            numbers += [(price - middle) / 100, size / 50]
    return [max(-1.0, min(1.0, float(number))) for number in numbers]


def legal(turn: Json) -> list[bool]:
    can = {
        "buy": turn["shares"] < turn["positionLimit"] and turn["cash"] >= _best(turn)[1] + REACH_CENTS + 10,
        "sell": turn["shares"] > -turn["positionLimit"],
    }
    takes = [can["buy" if size > 0 else "sell"] for size in TAKES.values()]
    return [True, *takes, *(all(can[side] for side in sides) for sides in QUOTES.values())]


def move(turn: Json, action: int) -> Json:
    name, (bid, ask) = ACTIONS[action], _best(turn)
    if size := TAKES.get(name):
        orders = [("buy", ask + REACH_CENTS, size) if size > 0 else ("sell", bid - REACH_CENTS, -size)]
    else:
        step = 1 if ask - bid > 2 else 0  # Ahead of the queue, where the spread has room.
        orders = [
            (side, bid + step if side == "buy" else ask - step, QUOTE_SIZE) for side in QUOTES.get(name, ())
        ]
    return {
        "cancel": "all",
        "orders": [{"side": side, "price": max(1, price), "size": size} for side, price, size in orders],
    }


def label(turn: Json, played: Json, after: Json) -> int:
    (bid, ask), orders = _best(turn), played["orders"]
    crossing = [
        each for each in orders if (each["price"] >= ask if each["side"] == "buy" else each["price"] <= bid)
    ]
    if taken := _size(crossing, "buy") - _size(crossing, "sell"):
        action = ACTIONS.index(min(TAKES, key=lambda name: abs(TAKES[name] - taken)))
        return action if legal(turn)[action] else 0
    allowed = dict(zip(ACTIONS, legal(turn), strict=True))
    quoted = tuple(
        side for side, name in (("buy", "bid"), ("sell", "ask")) if allowed[name] and _size(orders, side)
    )
    return next((ACTIONS.index(name) for name, sides in QUOTES.items() if sides == quoted), 0)


def score(frame: Json, seat: int) -> float:
    """The lead in wealth over the mean of the others, in hundreds of dollars."""
    others = list(frame["profits"])
    own = others.pop(seat - 1)
    return float(own - sum(others) / len(others)) / 10_000


def _best(turn: Json) -> tuple[int, int]:
    last = turn["lastPrice"]
    return turn["bids"][0][0] if turn["bids"] else last - 1, turn["asks"][0][0] if turn["asks"] else last + 1


def _size(orders: list[Json], side: str) -> int:
    return sum(order["size"] for order in orders if order["side"] == side)
