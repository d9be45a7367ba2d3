"""Global ids: base64 of `<Type>:<number>`."""

import re
from contextlib import suppress
from typing import NewType

import strawberry
from django.db.models import BigIntegerField, Model, QuerySet
from graphql import GraphQLError
from strawberry.relay import from_base64, to_base64
from strawberry.types.scalar import ScalarDefinition

from arena_server.models import Bot, Competition, Map, MapPool, Match, Upload
from arena_server.models.prepared import Prepared

BotID = NewType("BotID", int)
CompetitionID = NewType("CompetitionID", int)
MapID = NewType("MapID", int)
MapPoolID = NewType("MapPoolID", int)
MatchID = NewType("MatchID", int)
TemporaryUploadID = NewType("TemporaryUploadID", int)


def global_id(type_name: str, pk: int) -> strawberry.ID:
    return strawberry.ID(to_base64(type_name, pk))


def database_id(type_name: str, global_id: object) -> int | None:
    """None unless it is a well-formed id of this type."""
    with suppress(ValueError):
        found_type, number = from_base64(str(global_id))
        if found_type == type_name and re.fullmatch(r"[0-9]+", number):
            return int(number)
    return None


def _id_of_existing(name: str, model: type[Model]) -> ScalarDefinition:
    """The row is looked for as the request is read, so a missing one is a 400, as on the site."""

    def parse(value: object) -> int:
        pk = database_id(f"{name}Type", value)
        if pk is None:
            raise GraphQLError(f'Invalid ID format: "{value}"')
        if pk > BigIntegerField.MAX_BIGINT or not _existing(model, pk=pk):
            raise GraphQLError(f'Cannot find {name} with ID "{value}".')
        return pk

    return strawberry.scalar(name=f"{name}ID", parse_value=parse)


@Prepared
def _existing(model: type[Model], *, pk: int) -> QuerySet[Model, int]:
    return model._default_manager.filter(pk=pk).order_by().values_list("pk", flat=True)


SCALARS: dict[object, ScalarDefinition] = {
    BotID: _id_of_existing("Bot", Bot),
    CompetitionID: _id_of_existing("Competition", Competition),
    MapID: _id_of_existing("Map", Map),
    MapPoolID: _id_of_existing("MapPool", MapPool),
    MatchID: _id_of_existing("Match", Match),
    TemporaryUploadID: _id_of_existing("TemporaryUpload", Upload),
}
