"""The stand-in's own map: two mains on plateaus in opposite corners, with a ramp and an expansion each."""

from collections.abc import Callable

from s2clientprotocol import raw_pb2 as raw
from s2clientprotocol import sc2api_pb2 as api
from s2clientprotocol.common_pb2 import ImageData, Point, Point2D, PointI, Race, RectangleI, Size2DI

from arena_games.starcraft.stand_in import tech_tree
from arena_games.starcraft.stand_in.rules import other
from arena_games.starcraft.stand_in.tech_tree import FACTIONS, GEYSER, MINERAL_FIELD, Kind

SIDE = 80
BORDER = 4
NEUTRAL_PLAYER = 16
WORKERS = 12

# Places are given for player 1's half, and turned about the centre for player 2's.
_MAIN, _EXPANSION = 16.5 + 16.5j, 16.5 + 56.5j
_MINERAL_OFFSETS = [complex(-6.5 - row % 2, row) for row in range(-4, 4)]
_GEYSER_OFFSETS = [-3 + 7j, -3 - 7j]
# A cliff runs across each corner, over the cells whose x + y is in this range.
_CLIFF = range(49, 54)
_LOW_GROUND, _HEIGHT_PER_CELL = 191, 3


class SmallMap:
    def data(self) -> api.ResponseData:
        return tech_tree.game_data()

    def game_info(self, player_id: int) -> api.ResponseGameInfo:
        enemy_main = _for_player(other(player_id), _MAIN)
        far_edge = SIDE - BORDER
        return api.ResponseGameInfo(
            map_name="Stand-in",
            start_raw=raw.StartRaw(
                map_size=Size2DI(x=SIDE, y=SIDE),
                pathing_grid=_grid(1, _is_pathable),
                placement_grid=_grid(1, _is_placeable),
                terrain_height=_grid(8, _height),
                playable_area=RectangleI(p0=PointI(x=BORDER, y=BORDER), p1=PointI(x=far_edge, y=far_edge)),
                start_locations=[Point2D(x=enemy_main.real, y=enemy_main.imag)],
            ),
        )

    def observation(self, player_id: int, race: Race.ValueType) -> api.Observation:
        faction = FACTIONS[race]
        resources = {half: _resources(half) for half in (1, 2)}
        town_hall = _unit(faction.town_hall, player_id, _MAIN)
        town_hall.assigned_harvesters, town_hall.ideal_harvesters = WORKERS, 2 * len(_MINERAL_OFFSETS)
        workers = [_unit(faction.worker, player_id, _MAIN + complex(-3.5, n / 2 - 3)) for n in range(WORKERS)]
        for number, worker in enumerate(workers):
            field = resources[player_id][number % len(_MINERAL_OFFSETS)]
            worker.orders.add(ability_id=faction.gather_ability, target_unit_tag=field.tag)
        escort = [_unit(kind, player_id, _MAIN + complex(n, -3)) for n, kind in enumerate(faction.escort)]
        return api.Observation(
            player_common=api.PlayerCommon(
                player_id=player_id,
                minerals=50,
                food_cap=int(sum(kind.supply for kind in (faction.town_hall, *faction.escort))),
                food_used=WORKERS,
                food_workers=WORKERS,
            ),
            raw_data=raw.ObservationRaw(
                player=raw.PlayerRaw(camera=town_hall.pos),
                units=[town_hall, *workers, *escort, *resources[1], *resources[2]],
                map_state=raw.MapState(
                    visibility=_grid(8, lambda x, y: 2 if (x + y < SIDE) == (player_id == 1) else 0),
                    creep=_grid(1, lambda x, y: False),
                ),
            ),
        )


def _for_player(player_id: int, place: complex) -> complex:
    return place if player_id == 1 else complex(SIDE, SIDE) - place


def _resources(half: int) -> list[raw.Unit]:
    """The main's mineral fields come first."""
    units = []
    for base in (_MAIN, _EXPANSION):
        for kind, offsets in ((MINERAL_FIELD, _MINERAL_OFFSETS), (GEYSER, _GEYSER_OFFSETS)):
            units += [_unit(kind, half, base + offset) for offset in offsets]
    for unit in units:
        unit.alliance, unit.owner = raw.Neutral, NEUTRAL_PLAYER
        if unit.unit_type == GEYSER.id:
            unit.vespene_contents = 2250
        else:
            unit.mineral_contents = 1800
    return units


def _unit(kind: Kind, player_id: int, place: complex) -> raw.Unit:
    place = _for_player(player_id, place)
    health = 1500 if kind.footprint_radius else 45
    return raw.Unit(
        # Nothing moves, so a unit is known by its place.
        tag=int(2 * place.real) << 32 | int(2 * place.imag),
        unit_type=kind.id,
        owner=player_id,
        alliance=raw.Self,
        display_type=raw.Visible,
        cloak=raw.NotCloaked,
        pos=Point(x=place.real, y=place.imag, z=_height(int(place.real), int(place.imag)) / 255 * 32 - 16),
        radius=kind.footprint_radius or 0.375,
        build_progress=1,
        health=health,
        health_max=health,
    )


def _from_corner(x: int, y: int) -> int:
    return min(x + y, 2 * (SIDE - 1) - x - y)


def _is_playable(x: int, y: int) -> bool:
    return min(x, y) >= BORDER and max(x, y) < SIDE - BORDER


def _is_placeable(x: int, y: int) -> bool:
    return _is_playable(x, y) and _from_corner(x, y) not in _CLIFF


def _is_pathable(x: int, y: int) -> bool:
    is_in_line_with_ramps = abs(x - y) <= 2
    return _is_placeable(x, y) or (_is_playable(x, y) and is_in_line_with_ramps)


def _height(x: int, y: int) -> int:
    cells_up = min(max(_CLIFF.stop - _from_corner(x, y), 0), len(_CLIFF) + 1)
    return _LOW_GROUND + _HEIGHT_PER_CELL * cells_up


def _grid(bits_per_cell: int, value_at: Callable[[int, int], int]) -> ImageData:
    bits = "".join(f"{value_at(x, y):0{bits_per_cell}b}" for y in range(SIDE) for x in range(SIDE))
    packed = int(bits, 2).to_bytes(len(bits) // 8)
    return ImageData(bits_per_pixel=bits_per_cell, size=Size2DI(x=SIDE, y=SIDE), data=packed)
