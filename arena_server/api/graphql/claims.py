"""The mutations with which a match client claims matches, and keeps them."""

from collections.abc import Iterator, Sequence

import strawberry

from arena_core.abilities import Ability
from arena_core.bots import BotType
from arena_core.seats import MAX_SEATS, seat_numbers
from arena_server import models
from arena_server.api.callers import Caller
from arena_server.api.graphql.nodes import (
    ErrorType,
    MatchType,
    mistake,
)
from arena_server.ladder import leases
from arena_server.ladder.claims import claim, claim_for_each
from arena_server.ladder.refusals import RefusedError
from arena_server.ladder.slots import Slot
from arena_server.models.clients import MAX_HOLDER_CHARACTERS
from arena_server.models.matches import MAX_SLOT_CHARACTERS

MAX_GAMES = 100
MAX_SLOTS_A_CALL = 100


def client_of(info: strawberry.Info[Caller, None], action: str) -> Caller:
    if not info.context.user.is_client:
        raise RefusedError(f"Only arena clients can {action}.")
    return info.context


@strawberry.type
class GetNextMatch:
    match: MatchType | None
    errors: list[ErrorType]


@strawberry.input
class AbilityInput:
    """What is left out is no limit, except that `seats` is then two."""

    game: str | None = None
    bot_types: list[str] | None = None
    seats: list[int] | None = None
    models: bool | None = None

    def ability(self) -> Ability:
        """A type of bot that this arena does not know is one that it has no match of."""
        types = (
            self.bot_types if self.bot_types is None else [each for each in BotType if each in self.bot_types]
        )
        seats = (
            self.seats
            if self.seats is None
            else [each for each in seat_numbers(MAX_SEATS) if each in self.seats]
        )
        given = {"game": self.game, "bot_types": types, "seats": seats, "models": self.models}
        return Ability.model_validate({name: value for name, value in given.items() if value is not None})


def get_next_match(
    info: strawberry.Info[Caller, None],
    slot: str | None = None,
    games: list[str] | None = None,
    wait_seconds: int | None = None,
    abilities: list[AbilityInput] | None = None,
    holder: str | None = None,
) -> GetNextMatch | None:
    caller = client_of(info, "get matches")
    if abilities is None and games is not None:
        abilities = [AbilityInput(game=game) for game in games]
    [asking] = _slots(caller, [slot or ""], abilities, holder)
    if mistakes := list(_mistakes_in_claim(asking, wait_seconds or 0)):
        return GetNextMatch(match=None, errors=mistakes)
    match = claim(asking, wait_seconds or 0)
    return GetNextMatch(match=MatchType.of(match, caller) if match else None, errors=[])


@strawberry.type
class SlotClaim:
    slot: str
    match: MatchType | None
    refusal: str | None = strawberry.field(description="In place of a match: why the slot can have none.")


@strawberry.type
class GetNextMatches:
    claims: list[SlotClaim] = strawberry.field(description="A slot that got nothing is left out.")
    errors: list[ErrorType]


def get_next_matches(
    info: strawberry.Info[Caller, None],
    slots: list[str],
    wait_seconds: int | None = None,
    abilities: list[AbilityInput] | None = None,
    holder: str | None = None,
) -> GetNextMatches | None:
    caller = client_of(info, "get matches")
    if not 0 < len(slots) == len(set(slots)) <= MAX_SLOTS_A_CALL:
        wrong = mistake("slots", f"Give from 1 to {MAX_SLOTS_A_CALL} names, each once.")
        return GetNextMatches(claims=[], errors=[wrong])
    asking = _slots(caller, slots, abilities, holder)
    for slot in asking:
        if mistakes := list(_mistakes_in_claim(slot, wait_seconds or 0)):
            return GetNextMatches(claims=[], errors=mistakes)
    claims = [
        SlotClaim(slot=name, match=MatchType.of(answer, caller), refusal=None)
        if isinstance(answer, models.Match)
        else SlotClaim(slot=name, match=None, refusal=str(answer))
        for name, answer in claim_for_each(asking, wait_seconds or 0).items()
    ]
    return GetNextMatches(claims=claims, errors=[])


def _slots(
    caller: Caller, names: Sequence[str], abilities: list[AbilityInput] | None, holder: str | None
) -> list[Slot]:
    able = [each.ability() for each in ([AbilityInput()] if abilities is None else abilities)]
    return [Slot(caller.token, name, able, holder or "", caller.hung_up) for name in names]


def _mistakes_in_claim(slot: Slot, wait_seconds: int) -> Iterator[ErrorType]:
    if not _is_name(slot.name, MAX_SLOT_CHARACTERS):
        yield mistake("slot", f"A slot's name has at most {MAX_SLOT_CHARACTERS} printable characters.")
    if not _is_name(slot.holder, MAX_HOLDER_CHARACTERS):
        yield mistake("holder", f"A holder has at most {MAX_HOLDER_CHARACTERS} printable characters.")
    games = [ability.game or "" for ability in slot.abilities]
    if len(games) > MAX_GAMES or not all(_is_name(game, MAX_SLOT_CHARACTERS) for game in games):
        yield mistake("games", f"Give the names of at most {MAX_GAMES} games.")
    if wait_seconds < 0:
        yield mistake("waitSeconds", "Give 0 or more.")


def _is_name(text: str, max_characters: int) -> bool:
    return len(text) <= max_characters and text.isprintable()


@strawberry.type
class RenewClaim:
    is_wanted: bool = strawberry.field(description="If not, stop the match. Its result would be refused.")
    renew_in_seconds: float


def renew_claim(info: strawberry.Info[Caller, None], match: int, claim_id: str) -> RenewClaim | None:
    """By the match's number, since one that the arena does not know is an answer here, and no mistake."""
    is_wanted = claim_id.isprintable() and leases.renew(
        client_of(info, "renew claims").token, match, claim_id
    )
    return RenewClaim(is_wanted=is_wanted, renew_in_seconds=leases.renewal_seconds())
