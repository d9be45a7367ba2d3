"""What we ask an arena, and the parts of its answers that we rely on."""

from base64 import b64encode
from typing import Annotated, Any

from pydantic import AwareDatetime, BeforeValidator

from arena_core.bots import BotType, Race
from arena_core.model import Model

_BOT = "databaseId name gameDisplayId type playsRace { label } botZipUrl botDataUrl"
_STATUS = "result { type submittedBy { username } }"
_MATCH = (
    f"databaseId started {_STATUS} map {{ name downloadLink }} "
    f"participant1 {{ {_BOT} }} participant2 {{ {_BOT} }}"
)

VIEWER = "{ viewer { user { databaseId username type } } }"
# Selecting `errors` here would turn the reply into null, with the match assigned all the same.
CLAIM = f"mutation {{ getNextMatch {{ match {{ {_MATCH} }} }} }}"
READ_MATCH = f"query($id: ID!) {{ node(id: $id) {{ ... on MatchType {{ {_MATCH} }} }} }}"
READ_STATUS = f"query($id: ID!) {{ node(id: $id) {{ ... on MatchType {{ {_STATUS} }} }} }}"
REQUEST_UPLOADS = (
    "mutation($input: RequestUploadUrlsInput!) { requestUploadUrls(input: $input) "
    "{ uploads { upload { id } uploadUrl } errors { field messages } } }"
)
SUBMIT = (
    "mutation($input: SubmitResultInput!) { submitResult(input: $input) "
    "{ result { id } errors { field messages } } }"
)


def match_id(number: int) -> str:
    return b64encode(f"MatchType:{number}".encode()).decode()


# GraphQL


class Complaint(Model):
    message: str


class Envelope(Model):
    data: dict[str, Any] | None = None
    errors: list[Complaint] | None = None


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
    bot_zip_url: str | None
    bot_data_url: str | None


class Map(Model):
    name: str
    download_link: str | None


class StoredResult(Model):
    type: str
    submitted_by: Named | None


class Status(Model):
    result: StoredResult | None


class Match(Model):
    database_id: int
    started: AwareDatetime | None
    result: StoredResult | None = None
    map: Map | None
    participant1: Bot
    participant2: Bot


class Claim(Model):
    match: Match | None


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
