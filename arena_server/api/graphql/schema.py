from functools import partial

import strawberry
from graphql import GraphQLError
from strawberry.extensions import MaxTokensLimiter
from strawberry.schema.config import StrawberryConfig
from strawberry.types import ExecutionContext

from arena_server.api.callers import Caller
from arena_server.api.graphql import authors, claims, limits, match_client
from arena_server.api.graphql.ids import SCALARS, database_id
from arena_server.api.graphql.nodes import BotType, MatchType, Node, UserType
from arena_server.api.graphql.uploads import UPLOAD, Upload
from arena_server.models import Bot, Match


@strawberry.type
class ViewerType:
    user: UserType


@strawberry.type
class Query:
    @strawberry.field
    def viewer(self, info: strawberry.Info[Caller, None]) -> ViewerType:
        return ViewerType(user=UserType.of(info.context.user))

    @strawberry.field
    def node(self, info: strawberry.Info[Caller, None], id: strawberry.ID) -> Node | None:
        matches = Match.objects.visible_to(info.context.user).select_related("assigned_to", "lease")
        if (pk := database_id("MatchType", id)) and (match := matches.filter(pk=pk).first()):
            return MatchType.of(match, info.context)
        bots = Bot.objects.visible_to(info.context.user).select_related("zip", "data")
        if (pk := database_id("BotType", id)) and (bot := bots.filter(pk=pk).first()):
            return BotType.of(bot, info.context)
        return None


@strawberry.type
class Mutation:
    get_next_match = strawberry.mutation(claims.get_next_match)
    get_next_matches = strawberry.mutation(claims.get_next_matches)
    renew_claim = strawberry.mutation(claims.renew_claim)
    request_upload_urls = strawberry.mutation(match_client.request_upload_urls)
    submit_result = strawberry.mutation(match_client.submit_result)

    upload_bot = strawberry.mutation(authors.upload_bot)
    update_bot = strawberry.mutation(authors.update_bot)
    update_competition_participation = strawberry.mutation(authors.update_competition_participation)
    request_match = strawberry.mutation(authors.request_match)


class _Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        """Log nothing. A refusal is the client's business, and the view raises whatever else there is."""


schema = _Schema(
    Query,
    Mutation,
    config=StrawberryConfig(scalar_map={**SCALARS, Upload: UPLOAD}),
    extensions=[
        partial(MaxTokensLimiter, max_token_count=limits.MAX_TOKENS),
        limits.ShortParserCache,
        limits.FieldLimiter,
        limits.ShortValidationCache,
    ],
)
