"""Poker in numbers, for training. A trained bot carries this file, so it imports nothing of ours."""

from collections import Counter
from typing import Any

Json = dict[str, Any]

RANKS, SUITS = "23456789TJQKA", "cdhs"
CARDS = [rank + suit for rank in RANKS for suit in SUITS]
STREETS = {"preflop": 0, "flop": 3, "turn": 4, "river": 5}
POT_SHARES = (0.5, 1, 2)
ACTIONS = ("fold", "call", "raise half pot", "raise pot", "raise twice pot", "all in")
FOLD, CALL, FIRST_RAISE = 0, 1, 2


def observe(turn: Json) -> list[float]:
    cards, board = turn["cards"], turn["board"]
    chips = turn["pot"] + turn["stack"] + turn["opponentStack"]
    raises = Counter(
        (each["street"], each["seat"] == turn["seat"])
        for each in turn["actions"]
        if each["action"] == "raise"
    )
    numbers = [
        *(card in cards for card in CARDS),
        *(card in board for card in CARDS),
        *sorted(RANKS.index(card[0]) / 12 for card in cards),
        *_shape(cards + board),
        *_shape(board),
        *(len(board) == dealt for dealt in STREETS.values()),
        turn["button"] == turn["seat"],
        *(turn[part] / chips for part in ("pot", "stack", "opponentStack", "bet", "opponentBet")),
        turn["pot"] / (turn["pot"] + 10 * turn["bigBlind"]),
        turn["toCall"] / max(1, turn["pot"] + turn["toCall"]),
        *(raises[street, is_own] / 3 for street in STREETS for is_own in (True, False)),
        turn["winnings"] / (abs(turn["winnings"]) + chips),
    ]
    return [max(-1.0, min(1.0, float(number))) for number in numbers]


def legal(turn: Json) -> list[bool]:
    if not turn["minRaise"]:
        return [turn["toCall"] > 0, True] + [False] * (len(ACTIONS) - FIRST_RAISE)
    sized = [turn["minRaise"] <= total < turn["maxRaise"] for total in _totals(turn)[:-1]]
    return [turn["toCall"] > 0, True, *sized, True]


def move(turn: Json, action: int) -> Json:
    """The rules make the nearest possible move of one that is not possible."""
    if action < FIRST_RAISE:
        return {"action": ACTIONS[action]}
    return {"action": "raise", "to": _totals(turn)[action - FIRST_RAISE]}


def label(turn: Json, played: Json, after: Json) -> int:
    if played["action"] == "raise" and turn["minRaise"]:
        allowed = legal(turn)
        totals = {action: to for action, to in enumerate(_totals(turn), FIRST_RAISE) if allowed[action]}
        return min(totals, key=lambda action: abs(totals[action] - played["to"]))
    return FOLD if played["action"] in ("fold", "check") and turn["toCall"] else CALL


def score(frame: Json, seat: int) -> float:
    """Chips won, in stacks."""
    stacks = frame["stacks"]
    return float(len(stacks) * frame["winnings"][seat - 1] / (sum(stacks) + frame["pot"]))


def _totals(turn: Json) -> list[int]:
    pot = turn["pot"] + turn["toCall"]
    return [*(turn["opponentBet"] + int(pot * share) for share in POT_SHARES), turn["maxRaise"] or 0]


def _shape(cards: list[str]) -> list[float]:
    """The two largest groups of a rank, and how near the cards are to a flush and to a straight."""
    groups = [*sorted(Counter(card[0] for card in cards).values(), reverse=True), 0, 0]
    flush = max(sum(card[1] == suit for card in cards) for suit in SUITS)
    ranks = {card[0] for card in cards}
    straight = max(len(ranks.intersection(f"A{RANKS}"[low : low + 5])) for low in range(10))
    return [groups[0] / 4, groups[1] / 3, flush / 5, straight / 5]
