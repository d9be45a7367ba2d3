"""GraphQL over HTTP, with the site's statuses: 403 for the token, 400 for the request, 200 once it runs."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden, JsonResponse
from django.views.decorators.http import require_POST
from graphql import GraphQLError
from pydantic import Field, ValidationError
from strawberry.schema.exceptions import CannotGetOperationTypeError

from arena_core.model import Model, first_mistake
from arena_server.api.callers import authenticate
from arena_server.api.graphql.limits import MAX_CHARACTERS
from arena_server.api.graphql.schema import schema
from arena_server.api.graphql.uploads import operation_with_files
from arena_server.ladder.refusals import RefusedError


class Operation(Model):
    query: str = Field(min_length=1, max_length=MAX_CHARACTERS)
    variables: dict[str, Any] | None = None
    operation_name: str | None = None


@require_POST
def graphql(request: HttpRequest) -> HttpResponse:
    try:
        caller = authenticate(request)
    except PermissionDenied as refusal:
        return HttpResponseForbidden(str(refusal))
    try:
        operation = _operation(request)
        result = schema.execute_sync(
            operation.query, operation.variables, caller, operation_name=operation.operation_name
        )
    except GraphQLError as error:
        return _bad_request([error])
    except ValidationError as error:
        return _bad_request([GraphQLError(first_mistake(error))])
    except CannotGetOperationTypeError as error:
        return _bad_request([GraphQLError(error.as_http_error_reason())])

    errors = result.errors or []
    for failure in errors:
        _raise_if_ours(failure)
    if result.data is None:
        return _bad_request(errors)
    refusals = {"errors": [error.formatted for error in errors]} if errors else {}
    return JsonResponse({**refusals, "data": result.data})


def _operation(request: HttpRequest) -> Operation:
    if request.content_type == "multipart/form-data":
        return Operation.model_validate(operation_with_files(request))
    return Operation.model_validate_json(request.body)


def _bad_request(errors: list[GraphQLError]) -> HttpResponse:
    return JsonResponse({"errors": [error.formatted for error in errors]}, status=400)


def _raise_if_ours(error: BaseException | None) -> None:
    """A fault of ours must be a 500, which a client tries again, and not a refusal, which it believes."""
    while isinstance(error, GraphQLError):
        error = error.original_error
    # It takes a query of hundreds of nested brackets to overflow the parser's stack.
    if error and not isinstance(error, RefusedError | RecursionError):
        raise error
