"""What a puzzle can say. A *world* gives each of its subjects a number, and a claim is true in some."""

from collections.abc import Callable
from typing import NamedTuple

World = tuple[int, ...]

MEASURES: dict[str, Callable[..., int]] = {
    "value": lambda a: a,
    "gap": lambda a, b: abs(a - b),
    "sum": lambda a, b: a + b,
    "count": lambda *all: sum(all),
    "among": lambda a, b, c: a + b + c,
    "score": lambda a, b, c: a + 2 * b + 4 * c,
}
RELATIONS: dict[str, Callable[..., bool]] = {
    "less": lambda a, b: a < b,
    "next": lambda a, b: b == a + 1,
    "adjacent": lambda a, b: abs(a - b) == 1,
    "apart": lambda a, b: abs(a - b) > 1,
    "between": lambda a, b, c: b < a < c or c < a < b,
    "double": lambda a, b: b == 2 * a,
    "odd": lambda a: a % 2 == 1,
    "even": lambda a: a % 2 == 0,
    "same": lambda a, b: a == b,
    "different": lambda a, b: a != b,
    "yes": lambda a: a == 1,
    "no": lambda a: a == 0,
}
CONNECTIVES: dict[str, Callable[..., bool]] = {
    "not": lambda p: not p,
    "or": lambda p, q: p or q,
    "either": lambda p, q: p != q,
    "not both": lambda p, q: not (p and q),
    "if": lambda p, q: q or not p,
    "says": lambda is_honest, p: is_honest == p,
}


class Measure(NamedTuple):
    name: str
    subjects: tuple[int, ...]

    def of(self, world: World) -> int:
        return MEASURES[self.name](*(world[subject] for subject in self.subjects))


class Equation(NamedTuple):
    measure: Measure
    number: int

    def holds(self, world: World) -> bool:
        return self.measure.of(world) == self.number


class Relation(NamedTuple):
    name: str
    subjects: tuple[int, ...]

    def holds(self, world: World) -> bool:
        return RELATIONS[self.name](*(world[subject] for subject in self.subjects))


class Compound(NamedTuple):
    name: str
    parts: tuple["Claim", ...]

    def holds(self, world: World) -> bool:
        return CONNECTIVES[self.name](*(part.holds(world) for part in self.parts))


Claim = Equation | Relation | Compound
