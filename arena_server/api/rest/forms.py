"""What a match client posts. The messages are the site's."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Self

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict
from pydantic_core import from_json

from arena_server.api.rest.replies import Json
from arena_server.models import ResultType

MAX_FILE_NAME_CHARACTERS = 100

_integer = partial(
    forms.IntegerField,
    min_value=-(2**31),
    max_value=2**31 - 1,
    error_messages={"invalid": "A valid integer is required."},
)
_seconds = partial(
    forms.FloatField, required=False, error_messages={"invalid": "A valid number is required."}
)
_tags = partial(forms.Field, required=False, widget=forms.MultipleHiddenInput)
_file = partial(forms.FileField, required=False, max_length=MAX_FILE_NAME_CHARACTERS)


def _one_of(values: Iterable[str]) -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[(value, value) for value in values],
        error_messages={"invalid_choice": '"%(value)s" is not a valid choice.'},
    )


class Posted(forms.Form):
    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        if request.content_type == "application/json":
            return cls(_as_form_fields(request.body))
        if "Transfer-Encoding" in request.headers:  # Django would take such a form to be empty.
            raise ValidationError({"non_field_errors": "Send the form with a Content-Length."})
        return cls(request.POST, request.FILES)

    def mistakes(self) -> Json:
        return {field: list(messages) for field, messages in self.errors.items()}


class StatusForm(Posted):
    status = _one_of(["idle", "starting_game", "playing_game", "submitting_result"])


class ResultForm(Posted):
    match = _integer()
    type = _one_of(ResultType.values)
    game_steps = _integer()
    bot1_avg_step_time = _seconds()
    bot2_avg_step_time = _seconds()
    bot1_tags = _tags()
    bot2_tags = _tags()
    replay_file = _file()
    arenaclient_log = _file()
    bot1_log = _file()
    bot2_log = _file()
    bot1_data = _file()
    bot2_data = _file()

    def mistakes(self) -> Json:
        """Those in a list are given by position."""
        mistakes = super().mistakes()
        for field in ("bot1_tags", "bot2_tags"):
            if positions := [at for at, tag in enumerate(self.cleaned_data[field]) if "\0" in tag]:
                mistakes[field] = {str(at): ["Null characters are not allowed."] for at in positions}
        return mistakes


def _as_form_fields(body: bytes) -> MultiValueDict[str, Any]:
    try:
        given = from_json(body)
    except ValueError:
        given = None
    if not isinstance(given, dict):
        raise ValidationError({"non_field_errors": "Send one JSON object."})
    lists = {field: value if isinstance(value, list) else [value] for field, value in given.items()}
    return MultiValueDict(
        {field: texts for field in lists if (texts := [str(one) for one in lists[field] if one is not None])}
    )
