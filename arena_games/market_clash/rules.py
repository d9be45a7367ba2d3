"""Traders and a crowd around one order book. rules.md explains it to bots."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from arena_core.model import Model
from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, Rules, SeatCountError, Settings
from arena_games.json_games.standings import leader
from arena_games.market_clash.book import CROWD, Book, Side, Trade
from arena_games.market_clash.weather import FEES, FIRST_VALUE, forecast

MAX_ORDERS = 8
MAX_MOVES = 10_000  # Of all seats. With the most orders in each, the replay still fits the engine's memory.
DEPTH = 5
DEALER_LEVELS, DEALER_SIZE, DEALER_GAP = 5, 10, 6
_DEAREST_FEE = max(fees.taker for fees in FEES)


class MarketSettings(Settings):
    steps: Annotated[int, Field(ge=1, le=5000)]
    cash: Annotated[int, Field(ge=0, le=10**12)]
    position_limit: Annotated[int, Field(ge=1, le=10_000)]


class NewOrder(Model):
    side: Side
    price: Annotated[int, Field(ge=1, le=10**6)]
    size: Annotated[int, Field(ge=0, le=10**6)]


# Every move goes into the replay, which numbers of any length could make too large to send.
OrderId = Annotated[int, Field(gt=-(2**63), lt=2**63)]


class Move(Model):
    cancel: Literal["all"] | Annotated[list[OrderId], Field(max_length=MAX_ORDERS)] = []
    orders: Annotated[list[NewOrder], Field(max_length=MAX_ORDERS)] = []


@dataclass
class Account:
    cash: int = 0
    shares: int = 0


class MarketClash(Rules[MarketSettings, Move]):
    name = "market-clash"
    how_to_move = "Say pass, cancel, or a side, a size and a price in cents, such as: buy 5 at 9990"
    settings_model = MarketSettings
    move_model = Move

    def __init__(self, seed: int, settings: MarketSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        if settings.steps > (most := MAX_MOVES // seat_count):
            raise SeatCountError(f"with {seat_count} bots, steps must be at most {most}")
        self.step, self.fees_taken, self.last_price = 0, 0, FIRST_VALUE
        self.accounts = {CROWD: Account(), **{seat: Account(settings.cash) for seat in self.seats}}
        self.book = Book()
        self.trades: list[Trade] = []
        self._forecast = forecast(seed, seat_count)
        self.weather = next(self._forecast)
        self._requote()

    @property
    def movers(self) -> tuple[int, ...]:
        return self.seats if self.step < self.settings.steps else ()

    def wealth(self, seat: int) -> int:
        return self.accounts[seat].cash + self.accounts[seat].shares * self.weather.value

    def scores(self) -> dict[int, int]:
        return {seat: self.wealth(seat) - self.settings.cash for seat in self.seats}

    def default_move(self, seat: int) -> Move:
        return Move(cancel="all")

    def execution_order(self) -> list[int]:
        """Each odd step reverses the one before, so of any two seats each is ahead as often as the other."""
        order = list(self.seats)
        if not self.has_two_seats:  # Taking turns would favour the neighbours of a seat that does nothing.
            random.Random(f"market-clash/{self.seed}/order/{self.step // 2}").shuffle(order)
        return order[::-1] if self.step % 2 else order

    def view(self, seat: int) -> Message:
        return {
            **self.frame(),
            "stepsLeft": self.settings.steps - self.step,
            "signal": self.weather.signals[seat],
            "cash": self.accounts[seat].cash,
            "shares": self.accounts[seat].shares,
            "positionLimit": self.settings.position_limit,
            "orders": [
                {"id": order.id, "side": order.side, "price": order.price, "size": order.size}
                for order in self.book.orders_of(seat)
            ],
            "fills": [
                {"side": "buy" if _buyer(trade) == seat else "sell", "price": trade.price, "size": trade.size}
                for trade in self.trades
                if seat in (trade.maker, trade.taker)
            ],
        }

    def typed(self, text: str) -> Message:
        match text.lower().split():
            case ["pass"]:
                return {}
            case ["cancel"]:
                return {"cancel": "all"}
            case [side, size, "at", price] | [side, size, price]:
                return {"orders": [{"side": side, "price": int(price), "size": int(size)}]}
        raise ValueError

    def play(self, moves: Mapping[int, Move]) -> None:
        self.trades = []
        for seat, move in moves.items():
            self._cancel(seat, move.cancel)
        for seat in self.execution_order():
            for order in moves[seat].orders:
                self._submit(seat, order.side, order.price, min(order.size, self._room(seat, order)))
        for size in self.weather.crowd_orders:
            self._submit_for_crowd("buy" if size > 0 else "sell", abs(size))
        self.step += 1
        if self.movers:
            self.weather = next(self._forecast)
            self._requote()

    def frame(self) -> Message:
        return {
            "step": self.step,
            "bids": self.book.levels("buy", DEPTH),
            "asks": self.book.levels("sell", DEPTH),
            "lastPrice": self.last_price,
            "trades": [
                [trade.price, trade.size if trade.side == "buy" else -trade.size] for trade in self.trades
            ],
            "makerFee": self.weather.fees.maker,
            "takerFee": self.weather.fees.taker,
        }

    def full_frame(self) -> Message:
        return {
            **self.frame(),
            "value": self.weather.value,
            "regime": self.weather.regime.name,
            "shares": [self.accounts[seat].shares for seat in self.seats],
            "profits": list(self.scores().values()),
        }

    def ending(self, names: Sequence[str]) -> Ending:
        winner = leader(self.scores())
        if not self.has_two_seats:
            return Ending(winner, "Rules", f"The market closed after {self.step} steps.")
        sums = [f"{names[seat - 1]} with ${self.wealth(seat) / 100:,.2f}" for seat in self.seats]
        return Ending(winner, "Rules", f"The market closed, leaving {' and '.join(sums)}.")

    def _cancel(self, seat: int, which: Literal["all"] | list[int]) -> None:
        self.book.cancel(lambda order: order.owner == seat and (which == "all" or order.id in which))

    def _room(self, seat: int, new: NewOrder) -> int:
        """How large an order can be, if all the seat's others on that side were filled too."""
        account, resting = self.accounts[seat], self.book.orders_of(seat)
        if len(resting) >= MAX_ORDERS:
            return 0
        alike = [order for order in resting if order.side == new.side]
        held = account.shares if new.side == "buy" else -account.shares
        room = self.settings.position_limit - held - sum(order.size for order in alike)
        if new.side == "buy":
            free_cash = account.cash - sum(order.size * (order.price + _DEAREST_FEE) for order in alike)
            room = min(room, free_cash // (new.price + _DEAREST_FEE))
        return max(room, 0)

    def _submit_for_crowd(self, side: Side, size: int) -> None:
        """Without a limit, a seat could empty the book and then name any price."""
        limit = self._quote("sell" if side == "buy" else "buy", DEALER_LEVELS - 1)
        self._submit(CROWD, side, limit, size, may_rest=False)

    def _requote(self) -> None:
        self._cancel(CROWD, "all")
        for level in range(DEALER_LEVELS):
            self._submit(CROWD, "buy", self._quote("buy", level), DEALER_SIZE)
            self._submit(CROWD, "sell", self._quote("sell", level), DEALER_SIZE)

    def _quote(self, side: Side, level: int) -> int:
        distance = self.weather.regime.half_spread + level * DEALER_GAP
        return self.weather.dealers_price + (distance if side == "sell" else -distance)

    def _submit(self, owner: int, side: Side, price: int, size: int, *, may_rest: bool = True) -> None:
        for trade in self.book.submit(owner, side, price, size, may_rest=may_rest):
            self._settle(trade)

    def _settle(self, trade: Trade) -> None:
        fees = self.weather.fees
        for owner, fee, is_buying in (
            (trade.taker, fees.taker, trade.side == "buy"),
            (trade.maker, fees.maker, trade.side == "sell"),
        ):
            shares = trade.size if is_buying else -trade.size
            self.accounts[owner].shares += shares
            self.accounts[owner].cash -= shares * trade.price + fee * trade.size
            self.fees_taken += fee * trade.size
        self.trades.append(trade)
        self.last_price = trade.price


def _buyer(trade: Trade) -> int:
    return trade.taker if trade.side == "buy" else trade.maker
