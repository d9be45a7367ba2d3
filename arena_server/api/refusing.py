"""Turns a refusal into the JSON that our own routes answer with."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpResponseBase
from django.views.decorators.csrf import csrf_exempt
from pydantic import ValidationError

from arena_core.model import first_mistake
from arena_server.api.rest.endpoints import View, detail, endpoint
from arena_server.authors.refusals import ensure_author
from arena_server.ladder.refusals import RefusedError


def authors_endpoint(method: str) -> Callable[[View], Callable[..., HttpResponseBase]]:
    """403 stays the answer to a bad token alone, and any other refusal is a 409."""

    def decorate(view: View) -> Callable[..., HttpResponseBase]:
        @wraps(view)
        def answer(caller: Any, **parameters: object) -> Any:
            try:
                ensure_author(caller.user)
                return view(caller, **parameters)
            except RefusedError as refusal:
                return detail(str(refusal), 409)
            except ValidationError as error:
                return detail(first_mistake(error), 400)
            except Http404:
                return detail("There is no such thing here, or it has closed. Check its name or link.", 404)

        return csrf_exempt(endpoint(method)(answer))

    return decorate
