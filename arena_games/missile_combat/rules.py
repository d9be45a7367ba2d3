"""A battle as the referee needs it: who moves, who sees what, and who has won."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field

from arena_games.dialogue import Message
from arena_games.json_games.rules import Ending, Rules, Settings
from arena_games.json_games.standings import leader
from arena_games.missile_combat.battle import Battle, listed
from arena_games.missile_combat.missiles import Missile
from arena_games.missile_combat.plans import Orders


class CombatSettings(Settings):
    # With the longest plans in every tick, the replay still fits in the engine's memory and in one line.
    max_ticks: Annotated[int, Field(ge=1, le=3000)]
    health: Annotated[int, Field(ge=1, le=10_000)]
    max_wind: Annotated[float, Field(ge=0, le=5)]


class MissileCombat(Rules[CombatSettings, Orders]):
    name = "missile-combat"
    is_real_time = True
    how_to_move = "Say north, east, south, west, fire, shield, jar or stop, or give a plan in JSON."
    settings_model = CombatSettings
    move_model = Orders

    def __init__(self, seed: int, settings: CombatSettings, seat_count: int = 2) -> None:
        super().__init__(seed, settings, seat_count)
        self.battle = Battle(seed, settings.max_ticks, settings.health, settings.max_wind)

    @property
    def movers(self) -> tuple[int, ...]:
        is_over = self.battle.tick >= self.settings.max_ticks or not all(self._health.values())
        return () if is_over else self.seats

    def view(self, seat: int) -> Message:
        battle, tank = self.battle, self.battle.tanks[seat]
        return {
            "tick": battle.tick,
            "ticksLeft": self.settings.max_ticks - battle.tick,
            "seat": seat,
            "you": tank.public(battle.tick) | tank.private(),
            "opponent": battle.tanks[3 - seat].public(battle.tick),
            "terrain": list(battle.terrain.rows),
            "wind": battle.wind.forecast(battle.tick),
            "missiles": [self._in_flight(missile) for missile in battle.missiles],
            "jars": listed(battle.jars),
            "events": list(tank.events),
        }

    def typed(self, text: str) -> Message:
        actions = {
            **{way: [{"do": "move", "direction": way}] for way in ("north", "east", "south", "west")},
            **{deed: [{"do": deed}] for deed in ("fire", "shield")},
            "jar": [{"do": "goto", "to": "jar"}],
            "stop": [],
        }
        if not actions.keys() >= set(words := text.lower().split()):
            raise ValueError
        return {"plan": [action for word in words for action in actions[word]]}

    def play(self, moves: Mapping[int, Orders]) -> None:
        for seat, orders in moves.items():
            self.battle.tanks[seat].take(orders)
        self.battle.advance()

    def frame(self) -> Message:
        """Terse, as there are ten a second. The terrain is given when it changes, and no list is empty."""
        battle, tick = self.battle, self.battle.tick
        parts = {
            "tanks": [
                [*tank.cell, tank.health, tank.power, int(tank.shielded_until > tick)]
                for tank in battle.tanks.values()
            ],
            "wind": battle.wind.forecast(tick)["now"],
            "missiles": [
                [each.seat, *each.position(tick), *each.blast.at, round(each.blast.radius, 1), each.launched]
                for each in battle.missiles
            ],
            "blasts": [[*blast.at, round(blast.radius, 1)] for blast in battle.blasts],
            "jars": listed(battle.jars),
            "terrain": "".join(battle.terrain.rows) if battle.terrain_changed_at == tick else "",
        }
        return {"tick": tick} | {name: part for name, part in parts.items() if part}

    def ending(self, names: Sequence[str]) -> Ending:
        health, tick = self._health, self.battle.tick
        winner = leader(health)
        if not all(health.values()):
            deed = f"{names[2 - winner]} was destroyed" if winner else "Both were destroyed"
            return Ending(winner, "Rules", f"{deed} at tick {tick}.")
        jars = {seat: tank.jars for seat, tank in self.battle.tanks.items()}
        for measure, scores in (("health", health), ("jars", jars)):
            if winner := leader(scores):
                lead = f"{names[winner - 1]} led on {measure}, {scores[winner]} to {scores[3 - winner]}"
                return Ending(winner, "StepLimit", f"{lead}, after {tick} ticks.")
        return Ending(None, "StepLimit", f"Health and jars were level after {tick} ticks.")

    @property
    def _health(self) -> dict[int, int]:
        return {seat: tank.health for seat, tank in self.battle.tanks.items()}

    def _in_flight(self, missile: Missile) -> Message:
        blast = missile.blast
        return {
            "seat": missile.seat,
            "at": missile.position(self.battle.tick),
            "lands": blast.at,
            "inTicks": blast.tick - self.battle.tick,
            "radius": round(blast.radius, 2),
            "damage": round(blast.peak_damage, 1),
        }
