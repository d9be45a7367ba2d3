"""The stand-in's game data: each race's first units and buildings, under their real ids."""

from dataclasses import dataclass

from s2clientprotocol import data_pb2 as data
from s2clientprotocol.common_pb2 import NoRace, Protoss, Race, Terran, Zerg
from s2clientprotocol.sc2api_pb2 import ResponseData


@dataclass(frozen=True)
class Kind:
    id: int
    name: str
    made_by_ability: int = 0
    minerals: int = 0
    supply: float = 0
    """What it provides, or below 0, what it takes."""
    footprint_radius: float = 0
    """Only a structure has one."""


@dataclass(frozen=True)
class Faction:
    town_hall: Kind
    worker: Kind
    gather_ability: int
    others: list[Kind]
    escort: list[Kind]
    """What a player starts with, besides the town hall and the workers."""


MINERAL_FIELD = Kind(341, "MineralField", footprint_radius=1)
GEYSER = Kind(342, "VespeneGeyser", footprint_radius=1.5)
_LARVA = Kind(151, "Larva")
_OVERLORD = Kind(106, "Overlord", 1344, 100, 8)

FACTIONS = {
    Terran: Faction(
        town_hall=Kind(18, "CommandCenter", 318, 400, 15, 2.5),
        worker=Kind(45, "SCV", 524, 50, -1),
        gather_ability=295,
        others=[
            Kind(19, "SupplyDepot", 319, 100, 8, 1),
            Kind(20, "Refinery", 320, 75, 0, 1.5),
            Kind(21, "Barracks", 321, 150, 0, 1.5),
            Kind(48, "Marine", 560, 50, -1),
        ],
        escort=[],
    ),
    Protoss: Faction(
        town_hall=Kind(59, "Nexus", 880, 400, 15, 2.5),
        worker=Kind(84, "Probe", 1006, 50, -1),
        gather_ability=298,
        others=[
            Kind(60, "Pylon", 881, 100, 8, 1),
            Kind(61, "Assimilator", 882, 75, 0, 1.5),
            Kind(62, "Gateway", 883, 150, 0, 1.5),
            Kind(73, "Zealot", 916, 100, -2),
        ],
        escort=[],
    ),
    # The game counts the drone in the price of a Zerg structure.
    Zerg: Faction(
        town_hall=Kind(86, "Hatchery", 1152, 350, 6, 2.5),
        worker=Kind(104, "Drone", 1342, 50, -1),
        gather_ability=1183,
        others=[
            _LARVA,
            _OVERLORD,
            Kind(88, "Extractor", 1154, 75, 0, 1.5),
            Kind(89, "SpawningPool", 1155, 250, 0, 1.5),
            Kind(105, "Zergling", 1343, 25, -0.5),
        ],
        escort=[_OVERLORD, _LARVA, _LARVA, _LARVA],
    ),
}

# A general ability's id, and the ids of the particular ones that remap to it.
_ORDERS = {
    "Smart": (1, []),
    "Stop": (3665, [4]),
    "Gather": (3666, [faction.gather_ability for faction in FACTIONS.values()]),
    "ReturnCargo": (3667, [296, 299, 1184]),
    "RallyUnits": (3673, [195, 211]),
    "Attack": (3674, [23]),
    "RallyWorkers": (3690, [203, 207, 212]),
    "HoldPosition": (3793, [18]),
    "Move": (3794, [16]),
    "Patrol": (3795, [17]),
}


def game_data() -> ResponseData:
    answer = ResponseData(units=[_unit_type(MINERAL_FIELD, NoRace), _unit_type(GEYSER, NoRace)])
    for name, (general, particulars) in _ORDERS.items():
        answer.abilities.append(_ability(general, name))
        answer.abilities.extend(_ability(each, name, remaps_to=general) for each in particulars)
    for race, faction in FACTIONS.items():
        for kind in (faction.town_hall, faction.worker, *faction.others):
            answer.units.append(_unit_type(kind, race))
            if kind.made_by_ability:
                answer.abilities.append(_making(kind))
    return answer


def _ability(ability_id: int, name: str, remaps_to: int | None = None) -> data.AbilityData:
    return data.AbilityData(
        ability_id=ability_id,
        link_name=name,
        button_name=name,
        friendly_name=name,
        remaps_to_ability_id=remaps_to,
        available=True,
        target=data.AbilityData.PointOrUnit,
    )


def _making(kind: Kind) -> data.AbilityData:
    ability = _ability(kind.made_by_ability, kind.name)
    if kind.footprint_radius:
        ability.is_building, ability.footprint_radius = True, kind.footprint_radius
    else:
        ability.ClearField("target")
    return ability


def _unit_type(kind: Kind, race: Race.ValueType) -> data.UnitTypeData:
    fights = kind.supply < 0
    return data.UnitTypeData(
        unit_id=kind.id,
        name=kind.name,
        available=True,
        race=race,
        ability_id=kind.made_by_ability,
        mineral_cost=kind.minerals,
        food_provided=max(kind.supply, 0),
        food_required=max(-kind.supply, 0),
        has_minerals=kind is MINERAL_FIELD,
        has_vespene=kind is GEYSER,
        build_time=400,
        sight_range=9,
        movement_speed=0 if kind.footprint_radius else 2.8,
        attributes=[data.Structure if kind.footprint_radius else data.Light],
        weapons=[data.Weapon(type=data.Weapon.Ground, damage=5, attacks=1, range=0.1, speed=1.5)] * fights,
    )
