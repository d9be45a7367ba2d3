"""What every staff command shares: finding rows by name, and saying in one line what is wrong."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import OperationalError, connection
from django.db.models import Model

from arena_core.errors import InputError, OutageError
from arena_server.ladder.refusals import RefusedError
from arena_server.models import Bot, Competition, Game, Map, Season, User, audit

Named = TypeVar("Named", Bot, Game, Map, Competition, Season)


@contextmanager
def command() -> Iterator[None]:
    """Explain a refusal or a failing disk, and leave no connection in a thread that outlives the arena."""
    try:
        yield
    except RefusedError as refusal:
        raise InputError(refusal.reason, str(refusal)) from refusal
    except (OSError, OperationalError) as error:
        raise OutageError(
            "StorageFailed",
            f"The arena's storage failed ({error}). Check its free space and permissions, and try again.",
        ) from error
    finally:
        connection.close()


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """For what pages call as well as commands. `command` reports it with the same reason and words."""
    try:
        yield
    except InputError as error:
        refusal = RefusedError(str(error))
        refusal.reason = error.reason
        raise refusal from error


def user_named(name: str) -> User:
    if name.isprintable() and (user := User.objects.filter(username=name).first()):
        return user
    raise _unknown("User", name)


def named(model: type[Named], name: str) -> Named:
    if name.isprintable() and (row := model.objects.filter(name=name).first()):
        return row
    raise _unknown(model.__name__, name)


def check_name(name: str, of: str) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= 50):
        raise InputError("BadName", f"{name!r} cannot be a {of}'s name. Use 1 to 50 characters.")


def validate(row: Model, *, is_replacing: bool = False) -> None:
    """By the same rules as Django's admin."""
    try:
        row.full_clean(validate_unique=not is_replacing)
    except ValidationError as error:
        field, [message, *_] = next(iter(error.message_dict.items()))
        where = "" if field == NON_FIELD_ERRORS else f"Bad {field.replace('_', ' ')}. "
        raise InputError("BadValue", f"{where}{message}") from error


def audit_changes(
    by: User | None, row: Model, fields: Mapping[str, object], competition: Competition | None = None
) -> None:
    """What is None was not changed. A join code is a secret, and rules are long."""
    told = [
        field if field in ("join_code", "rules") else f"{field}={value}"
        for field, value in fields.items()
        if value is not None
    ]
    if told:
        audit(by, f"Change {row}: {', '.join(told)}", competition)


def _unknown(kind: str, name: str) -> InputError:
    advice = f"Check its spelling and case, or add it with `arenactl server add-{kind.lower()}`."
    return InputError(f"Unknown{kind}", f"There is no {kind.lower()} {name!r}. {advice}")
