"""A match of hands. Cards go to seats, so the same seed with the bots moved round is a duplicate deal."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import lcm
from typing import Annotated, Self

from pydantic import Field, model_validator

from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, Record, Rules, SeatCountError, Settings
from arena_games.json_games.standings import leader
from arena_games.poker import histories
from arena_games.poker.hand import Hand, Move, deck

# Each raise takes a big blind or more from every stack, and all but one seat can answer it. So this bounds
# a match's actions, and with them its replay. Two seats reach it at the largest settings.
MAX_ACTIONS = 400_000


class PokerSettings(Settings):
    hands: Annotated[int, Field(ge=2, le=2000, multiple_of=2)]
    big_blind: Annotated[int, Field(ge=2, le=10**6, multiple_of=2)]
    stack: Annotated[int, Field(le=10**9)]

    @model_validator(mode="after")
    def _stack_suits_the_blind(self) -> Self:
        # The upper bound also bounds the raises in a hand.
        if not 2 <= self.stack / self.big_blind <= 200:
            raise ValueError("stack must be from 2 to 200 times bigBlind")
        return self


class Poker(Rules[PokerSettings, Move]):
    name = "poker"
    # Bots that keep raising could fill the engine's memory with either.
    has_frames_in_replay = has_moves_in_replay = False
    how_to_move = "Say fold, check, call, or raise and a total, such as: raise 300"
    settings_model = PokerSettings
    move_model = Move

    def __init__(self, seed: int, settings: PokerSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        # Whole rounds of the button, so that every seat pays the same blinds.
        self.hand_count = settings.hands + -settings.hands % seat_count
        most = MAX_ACTIONS * settings.big_blind // (settings.stack * (seat_count - 1))
        if self.hand_count > most:
            even_rounds = most - most % lcm(2, seat_count)
            raise SeatCountError(f"hands: with {seat_count} bots and this stack, give at most {even_rounds}")
        self.last_hands = dict.fromkeys(self.seats, self.hand_count)
        self.hands: list[Hand] = []  # The last three
        self._earlier: list[histories.WrittenHand] = []
        self.winnings = dict.fromkeys(self.seats, 0)
        self._deal()

    @property
    def hand(self) -> Hand:
        return self.hands[-1]

    @property
    def movers(self) -> tuple[int, ...]:
        return (self.hand.mover,) if self.hand.mover else ()

    def view(self, seat: int) -> Message:
        hand = self.hand
        # The opponent with the bet to match, so that a bot written for two seats can play at any table.
        others = [each for each in hand.seats if each != seat]
        other = max(others, key=lambda each: (each not in hand.folded, hand.bet(each)))
        least, most = hand.raises if hand.mover == seat else (None, None)
        return {
            "seat": seat,
            "hand": hand.number,
            "button": hand.button,
            "cards": hand.holes.get(seat, []),
            "board": list(hand.board),
            "pot": hand.pot,
            "bigBlind": self.settings.big_blind,
            "stack": hand.stack(seat),
            "bet": hand.bet(seat),
            "opponentStack": hand.stack(other),
            "opponentBet": hand.bet(other),
            "toCall": hand.to_call if hand.mover == seat else 0,
            "minRaise": least,
            "maxRaise": most,
            "actions": list(hand.actions),
            "winnings": self.winnings[seat],
            # Two, since a seat has no turn in a hand that is folded to its big blind.
            "previous": [
                {"hand": past.number, "board": past.board, "actions": past.actions, "won": past.won(seat)}
                for past in self.hands[:-1]
            ],
            **({} if self.has_two_seats else {"hands": self.hand_count, "players": self._players()}),
        }

    def typed(self, text: str) -> Message:
        match text.lower().split():
            case ["raise" | "bet", *_, total]:
                return {"action": "raise", "to": int(total.replace(",", ""))}
            case [action]:
                return {"action": action}
        raise ValueError

    def play(self, moves: Mapping[int, Move]) -> None:
        [move] = moves.values()
        self.hand.act(move)
        if self.hand.mover is None:
            for seat in self.seats:
                self.winnings[seat] += self.hand.won(seat)
            if self.hand.number < self.hand_count:
                self._deal()

    def frame(self) -> Message:
        hand = self.hand
        return {
            "hand": hand.number,
            "button": hand.button,
            "board": list(hand.board),
            "pot": hand.pot,
            "stacks": [hand.stack(seat) for seat in self.seats],
            "bets": [hand.bet(seat) for seat in self.seats],
            "winnings": [self.winnings[seat] for seat in self.seats],
            "last": hand.actions[-1] if hand.actions else None,
            **({} if self.has_two_seats else {"states": [self._state_of(seat) for seat in self.seats]}),
        }

    def scores(self) -> dict[int, int]:
        return self.winnings

    def default_move(self, seat: int) -> Move:
        return Move(action="fold")

    def drop(self, seat: int) -> None:
        # If it were dealt in again, its blinds would be a gift to the seats next to it.
        self.last_hands[seat] = self.hand.number

    def ending(self, names: Sequence[str]) -> Ending:
        winner, hands = leader(self.winnings), f"{self.hand_count} hands"
        if not self.has_two_seats:
            return Ending(winner, "Rules", f"All {hands} were played.")
        if winner is None:
            return Ending(None, "Rules", f"Both were level after {hands}.")
        return Ending(winner, "Rules", f"{names[winner - 1]} won {self.winnings[winner]:,} chips in {hands}.")

    def replay(self, record: Record[Move]) -> str:
        hands = histories.write([*self._earlier, *map(self._written, self.hands)], record.names)
        return hands + "".join(f"# Seat {seat} was advised at step {step}.\n" for step, seat in record.advice)

    @classmethod
    def recorded(cls, replay: str) -> tuple[Self, list[dict[int, Move]]]:
        facts, dealt_in, moves = histories.read(replay)
        game = cls(facts["seed"], PokerSettings.model_validate(facts), len(dealt_in[0]))
        for number, (seats, next_seats) in enumerate(pairwise(dealt_in), 1):
            game.last_hands |= dict.fromkeys(set(seats) - set(next_seats), number)
        return game, moves

    def _deal(self) -> None:
        number, last_button = (self.hand.number + 1, self.hand.button) if self.hands else (1, 0)
        playing = [seat for seat in self.seats if number <= self.last_hands[seat]]
        button, *others = sorted(playing, key=lambda seat: (seat <= last_button, seat))
        cards, settings = deck(self.seed, number), self.settings
        self.hands.append(Hand(number, (*others, button), cards, settings.big_blind, settings.stack))
        if len(self.hands) > 3:
            self._earlier.append(self._written(self.hands.pop(0)))

    def _written(self, hand: Hand) -> histories.WrittenHand:
        return histories.written(hand, {"seed": self.seed, **self.settings.to_wire()})

    def _players(self) -> list[Message]:
        return [
            {
                "seat": seat,
                "state": self._state_of(seat),
                "stack": self.hand.stack(seat),
                "bet": self.hand.bet(seat),
                "winnings": self.winnings[seat],
            }
            for seat in self.seats
        ]

    def _state_of(self, seat: int) -> str:
        if seat not in self.hand.seats:
            return "out"
        return "folded" if seat in self.hand.folded else "in"
