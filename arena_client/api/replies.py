"""What we ask an arena, and the parts of its answers that we rely on."""

from base64 import b64encode
from collections.abc import Collection
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BeforeValidator, Field, model_validator

from arena_client.api.offers import Offers
from arena_core.bots import BotType, Race
from arena_core.model import Model
from arena_core.resources.game import ModelTokens
from arena_core.resources.match import MAX_SEED
from arena_core.seats import MAX_SEATS

_BOT = "databaseId name gameDisplayId type playsRace { label } botZipUrl botDataUrl"
_STATUS = "result { type submittedBy { username } }"
_HOLDER = "assignedTo { username }"
_BESIDES_BOTS = f"databaseId started {_STATUS} map {{ name downloadLink }}"
_MATCH = f"{_BESIDES_BOTS} participant1 {{ {_BOT} }} participant2 {{ {_BOT} }}"
_MATCH_OF_ANY_SEATS = f"{_BESIDES_BOTS} participants {{ {_BOT} }}"
_CLAIM_ARGUMENTS = {
    "slot": "String",
    "slots": "[String!]!",
    "waitSeconds": "Int",
    "games": "[String!]",
    "abilities": "[AbilityInput!]",
    "holder": "String",
}

VIEWER = "{ viewer { user { databaseId username type } } }"
# Selecting `errors` here would turn the reply into null, with the match assigned all the same.
CLAIM = f"mutation {{ getNextMatch {{ match {{ {_MATCH} }} }} }}"
RENEW = (
    "mutation($match: Int!, $claimId: String!) "
    "{ renewClaim(match: $match, claimId: $claimId) { isWanted renewInSeconds } }"
)
REQUEST_UPLOADS = (
    "mutation($input: RequestUploadUrlsInput!) { requestUploadUrls(input: $input) "
    "{ uploads { upload { id } uploadUrl } errors { field messages } } }"
)
SUBMIT = (
    "mutation($input: SubmitResultInput!) { submitResult(input: $input) "
    "{ result { id } errors { field messages } } }"
)


# An arena refuses a whole request for one field that it does not know.


def read_match(offers: Offers) -> str:
    return _read(_match_fields(offers), offers.leases)


def read_status(*, has_leases: bool) -> str:
    return _read(f"{_HOLDER} {_STATUS}", has_leases)


def _match_fields(offers: Offers) -> str:
    return _MATCH_OF_ANY_SEATS if offers.seats else _MATCH


def _read(fields: str, has_leases: bool) -> str:
    fields += " claimId" if has_leases else ""
    return f"query($id: ID!) {{ node(id: $id) {{ ... on MatchType {{ {fields} }} }} }}"


def claim_with_extras(arguments: Collection[str], offers: Offers) -> str:
    declared = ", ".join(f"${name}: {_CLAIM_ARGUMENTS[name]}" for name in arguments)
    passed = ", ".join(f"{name}: ${name}" for name in arguments)
    more = "game seed settings" + " modelTokens" * offers.model_tokens + " claimId" * offers.leases
    more += " advisedSeats" * offers.channel
    fields = _match_fields(offers)
    if "slots" in arguments:
        claims = f"claims {{ slot refusal match {{ {fields} {more} }} }}"
        return f"mutation({declared}) {{ getNextMatches({passed}) {{ {claims} }} }}"
    return f"mutation({declared}) {{ getNextMatch({passed}) {{ match {{ {fields} {more} }} }} }}"


def global_id(kind: str, number: int) -> str:
    return b64encode(f"{kind}Type:{number}".encode()).decode()


def match_id(number: int) -> str:
    return global_id("Match", number)


# GraphQL


class Complaint(Model):
    message: str
    path: list[str | int] | None = None


class Envelope(Model):
    data: dict[str, Any] | None = None
    errors: list[Complaint] | None = None

    def take_refusals(self) -> list[Complaint]:
        """All complaints but those about a bot's URL, each of which is put in the place of that URL.

        A site without an object store fails on every such URL, and gives the rest of the match.
        """
        return [complaint for complaint in self.errors or [] if not self._stands_in_for_url(complaint)]

    def _stands_in_for_url(self, complaint: Complaint) -> bool:
        *parents, field = complaint.path or [""]
        bot: Any = self.data
        for parent in parents:
            bot = bot.get(parent) if isinstance(bot, dict) else None
        if field not in ("botZipUrl", "botDataUrl") or not isinstance(bot, dict):
            return False
        bot[field] = complaint
        return True


class FieldError(Model):
    field: str | None = None
    messages: list[str]


class Payload(Model):
    errors: list[FieldError] | None = None


class Named(Model):
    username: str


class User(Named):
    database_id: int
    type: str


class Viewer(Model):
    user: User | None


class PlaysRace(Model):
    label: Race


class Bot(Model):
    database_id: int
    name: str
    game_display_id: str
    type: Annotated[BotType, BeforeValidator(lambda name: str(name).lower())]
    plays_race: PlaysRace
    bot_zip_url: str | Complaint | None
    bot_data_url: str | Complaint | None


class Map(Model):
    name: str
    download_link: str | None


class StoredResult(Model):
    type: str
    submitted_by: Named | None


class _Ending(Model):
    result: StoredResult | None = None
    claim_id: Annotated[str, Field(max_length=64)] | None = None

    def result_is_by(self, username: str) -> bool:
        submitter = self.result.submitted_by if self.result else None
        return submitter is not None and submitter.username == username


class Status(_Ending):
    result: StoredResult | None
    assigned_to: Named | None = None


class Match(_Ending):
    database_id: int
    started: AwareDatetime | None
    map: Map | None
    participants: Annotated[list[Bot], Field(min_length=1, max_length=MAX_SEATS)]
    game: str | None = None
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] | None = None
    settings: dict[str, str] | None = None
    model_tokens: list[ModelTokens | None] | None = None
    advised_seats: list[int] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_two_participants(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and "participants" not in fields:
            return fields | {"participants": [fields.get("participant1"), fields.get("participant2")]}
        return fields

    @model_validator(mode="after")
    def _has_a_budget_for_each(self) -> Self:
        if self.model_tokens is not None and len(self.model_tokens) != len(self.participants):
            raise ValueError("modelTokens does not have one for each seat")
        return self


class Claim(Model):
    match: Match | None


class SlotAnswer(Model):
    slot: str
    match: Match | None = None
    refusal: str | None = None


class Claims(Model):
    claims: list[SlotAnswer]


class Renewed(Model):
    is_wanted: bool
    renew_in_seconds: Annotated[float, Field(gt=0, le=3600)]


class Backlog(Model):
    matches: Annotated[int, Field(ge=0, le=2**53)]


class Row(Model):
    id: str


class UploadSlot(Model):
    upload: Row
    upload_url: str


class UploadSlots(Model):
    uploads: list[UploadSlot]


class Submitted(Model):
    result: Row


# REST


class ListedMatch(Model):
    id: int
    assigned_to: int | None
    result: object


class MatchList(Model):
    results: list[ListedMatch]


class Participation(Model):
    participant_number: int
    use_bot_data: bool
    update_bot_data: bool


class ParticipationList(Model):
    results: list[Participation]


class StoredBot(Model):
    bot_zip: str | None
    bot_data: str | None
