"""One token's dealings with an arena."""

import asyncio
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import httpx

from arena_client.api import replies
from arena_client.api.connection import Connection, Shape
from arena_client.api.errors import LadderOffError, RefusalError
from arena_client.api.extras import Extras, ExtrasPage
from arena_client.api.offers import Offers
from arena_client.api.result_form import ResultForm
from arena_client.api.result_sender import BeforeRest, ResultSender
from arena_client.api.shared_claims import SharedClaims
from arena_client.api.values import (
    BotFiles,
    ClaimedMatch,
    ClaimOptions,
    Client,
    Download,
    MatchState,
    Participant,
    Renewal,
    Submission,
)
from arena_core.channel import Address, key_for
from arena_core.errors import InputError
from arena_core.seats import seat_numbers
from arena_core.verdict import Result

_RECENT_MATCHES = 20
_RESULT_SPELLINGS = {result.upper(): result.value for result in Result}


class ArenaApi:
    def __init__(
        self,
        url: str,
        token: str,
        *,
        slot: str = "",
        shared_claims: SharedClaims | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`slot` names a further slot of the token. Slots with one `shared_claims` claim together."""
        self._connection = Connection(url, token, transport)
        self._slot = slot
        self._account = url, token
        self._shared_claims = shared_claims or SharedClaims()
        self._extras = ExtrasPage(self._connection, clock)
        self._result_sender = ResultSender(self._connection, clock)
        self._client: Client | None = None
        self._may_hold_a_match = True
        # Overlapping claims take two matches, and overlapping REST results move a rating twice.
        self._claiming, self._submitting = asyncio.Lock(), asyncio.Lock()

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def identify(self) -> Client:
        """Check the URL and the token, without claiming anything."""
        if self._client is None:
            try:
                viewer = await self._connection.graphql(replies.VIEWER, "viewer", replies.Viewer)
            except RefusalError as refusal:
                if refusal.is_final:
                    raise self._connection.unexpected(f"another API's error ({refusal.words})") from None
                raise
            if not viewer or not viewer.user:
                raise self._connection.bad_token()
            if viewer.user.type != "ARENA_CLIENT":
                raise InputError(
                    "NotAClient",
                    f"The token belongs to {viewer.user.username[:60]!r}, who is not an arena client. "
                    "Ask the arena's staff for a client's token.",
                )
            self._client = Client(viewer.user.database_id, viewer.user.username)
        return self._client

    async def tells_games_apart(self) -> bool:
        return (await self._extras.read()).client.games

    async def backlog(self, games: Sequence[str]) -> int | None:
        """How many matches of those games wait for a client. None where the arena does not say."""
        if not (await self._extras.read()).client.backlog:
            return None
        found = await self._connection.get("api/arenaclient/backlog/", replies.Backlog, games=",".join(games))
        return found.matches if found else None

    async def claim(self, options: ClaimOptions | None = None) -> ClaimedMatch | None:
        """The match that the token holds, or else a new one, or None if there is nothing to play."""
        async with self._claiming:
            client, extras = await self.identify(), await self._extras.read()
            if self._slot and not extras.client.slots:
                raise InputError(
                    "OneSlotAToken", "This arena gives a token one match at a time. Use more tokens instead."
                )
            options = _within_its_seats(options or ClaimOptions(), extras.client)
            # An arena with slots always hands a held match out again, and counts a result only once.
            must_look = self._may_hold_a_match and not extras.client.slots
            match = await self._held_match(client) if must_look else None
            if match is None:
                self._may_hold_a_match = True  # It stays so if the reply is lost.
                if match := await self._next_match(extras, options):
                    self._result_sender.expect(match.database_id)
            self._may_hold_a_match = match is not None
            return await self._describe(match, extras) if match else None

    async def read(self, number: int, *, is_leased: bool = False) -> MatchState:
        """With fresh URLs. Never claim to refresh a match: once it has ended, that takes another."""
        client, extras = await self.identify(), await self._extras.read(must_know=is_leased)
        match = await self._match(number, extras.client)
        if match is None:
            return MatchState(is_open=False, is_ours=False, result=None, bots={}, map=None)
        if result := match.result:
            self._result_sender.forget(number)
        return MatchState(
            is_open=result is None,
            is_ours=match.result_is_by(client.username),
            result=_RESULT_SPELLINGS.get(result.type, result.type) if result else None,
            bots={
                bot.database_id: self._files(match, seat) for seat, bot in enumerate(match.participants, 1)
            },
            map=self._connection.download(match.map.download_link if match.map else None),
            started_at=match.started,
            claim_id=match.claim_id,
        )

    async def renew(self, number: int, claim_id: str) -> Renewal:
        renewed = await self._connection.graphql(
            replies.RENEW, "renewClaim", replies.Renewed, match=number, claimId=claim_id
        )
        if renewed is None:
            raise self._connection.unexpected("neither a renewal nor an error")
        return Renewal(renewed.is_wanted, renewed.renew_in_seconds)

    async def bot_files(self, bot_id: int) -> BotFiles:
        """A file is None if there is none, or if this token may not have it."""
        bot = await self._connection.get(f"api/bots/{bot_id}/", replies.StoredBot)
        if bot is None:
            raise InputError("UnknownBot", f"The arena has no bot with the id {bot_id}. Check the id.")
        return BotFiles(self._connection.download(bot.bot_zip), self._connection.download(bot.bot_data))

    async def submit(self, submission: Submission, before_rest: BeforeRest | None = None) -> bool:
        """Try once. True if the arena has our result, and False if the match ended some other way.

        OutageError means that it may still be open, and InputError "ResultRefused" that it is
        open and will never take this submission. `before_rest` is awaited before each submission by
        REST, and can forbid it by raising.
        """
        async with self._submitting:
            client, extras = await self.identify(), await self._extras.read()
            form = ResultForm.of(submission, with_verdict=extras.client.verdict)
            return await self._result_sender.deliver(form, client, before_rest, submission.seconds_since_rest)

    def channel(self, number: int, claim_id: str) -> Address:
        url = self._connection.file_url(f"live/matches/{number}/channel")
        return Address(url=str(url), key=key_for(self._connection.token_digest, claim_id))

    async def _held_match(self, client: Client) -> replies.Match | None:
        """Claiming again would reissue it too, but only while the site's staff leave that switched on."""
        recent = await self._connection.get(
            "api/matches/",
            replies.MatchList,
            assigned_to=client.id,
            ordering="-started",
            limit=_RECENT_MATCHES,
        )
        if recent is None:
            raise self._connection.unexpected("no list of matches")
        for listed in reversed(recent.results):
            if listed.result is None and listed.assigned_to == client.id:
                match = await self._match(listed.id, Offers())
                if match and match.result is None:
                    return match
        return None

    async def _next_match(self, extras: Extras, options: ClaimOptions) -> replies.Match | None:
        try:
            if extras.client.slots:
                return await self._claim_with_options(extras, options)
            return (await self._ask(replies.CLAIM, "getNextMatch", replies.Claim)).match
        except RefusalError as refusal:
            if "Failed to start match" in refusal.words:
                return None
            if "ladder is currently disabled" in refusal.words:
                raise LadderOffError from None
            if "Another client" in refusal.words:
                raise InputError("TokenInUse", refusal.words) from None
            raise

    async def _claim_with_options(self, extras: Extras, options: ClaimOptions) -> replies.Match | None:
        offers, playing = extras.client, _what_we_play(extras, options)
        wait_seconds = min(options.wait_seconds, offers.max_wait_seconds)
        wanted = self._account, json.dumps(playing), None if offers.many_slots else self._slot
        ask = partial(self._claim_for, offers, playing)
        claiming = asyncio.create_task(self._shared_claims.claim(wanted, self._slot, wait_seconds, ask))
        stopped = asyncio.create_task(options.stop_waiting.wait())
        try:
            await asyncio.wait(
                [claiming, stopped] if wait_seconds else [claiming], return_when="FIRST_COMPLETED"
            )
            # The arena hands nothing to a client that has hung up.
            answer = claiming.result() if claiming.done() else None
        finally:
            claiming.cancel()
            stopped.cancel()
        if answer and answer.refusal:
            raise RefusalError(self._connection.quote(answer.refusal), is_final=False)
        return answer.match if answer else None

    async def _claim_for(
        self, offers: Offers, playing: dict[str, object], slots: list[str], wait_seconds: int
    ) -> dict[str, replies.SlotAnswer]:
        whose: dict[str, object] = {"slots": slots} if slots[1:] else {"slot": slots[0]}
        variables = whose | {"waitSeconds": wait_seconds} | playing
        query = replies.claim_with_extras(variables, offers)
        if slots[1:]:
            answers = (await self._ask(query, "getNextMatches", replies.Claims, **variables)).claims
            return {answer.slot: answer for answer in answers}
        match = (await self._ask(query, "getNextMatch", replies.Claim, **variables)).match
        return {slots[0]: replies.SlotAnswer(slot=slots[0], match=match)} if match else {}

    async def _ask(self, query: str, field: str, shape: type[Shape], **variables: object) -> Shape:
        if (claim := await self._connection.graphql(query, field, shape, **variables)) is None:
            raise self._connection.unexpected("neither a match nor an error")
        return claim

    async def _match(self, number: int, offers: Offers) -> replies.Match | None:
        return await self._connection.graphql(
            replies.read_match(offers), "node", replies.Match, id=replies.match_id(number)
        )

    async def _describe(self, match: replies.Match, extras: Extras) -> ClaimedMatch:
        """GraphQL offers Bot Data whenever some is stored. Only REST says whether this match may use it."""
        listed = await self._connection.get(
            "api/match-participations/", replies.ParticipationList, match=match.database_id
        )
        seats = {seat.participant_number: seat for seat in listed.results} if listed else {}
        numbers = seat_numbers(len(match.participants))
        if match.started is None or seats.keys() != set(numbers):
            raise self._connection.unexpected("a match that has no start or no seats")
        return ClaimedMatch(
            number=match.database_id,
            started_at=match.started,
            participants=tuple(self._participant(match, seats[number]) for number in numbers),
            map_name=match.map.name if match.map else None,
            game=match.game,
            seed=match.seed,
            settings=match.settings or {},
            is_live=extras.client.channel and match.claim_id is not None,
            claim_id=match.claim_id,
        )

    def _participant(self, match: replies.Match, seat: replies.Participation) -> Participant:
        bot, stored = _bot_in(match, seat.participant_number), self._files(match, seat.participant_number)
        data = stored.data if seat.use_bot_data else None
        return Participant(
            bot_id=bot.database_id,
            name=bot.name,
            display_id=bot.game_display_id,
            type=bot.type,
            race=bot.plays_race.label,
            files=BotFiles(stored.zip, data),
            uses_data=data is not None,
            saves_data=seat.use_bot_data and seat.update_bot_data,
            model_tokens=match.model_tokens[seat.participant_number - 1] if match.model_tokens else None,
            is_advised=seat.participant_number in (match.advised_seats or ()),
        )

    def _files(self, match: replies.Match, seat: int) -> BotFiles:
        bot = _bot_in(match, seat)

        def download(url: str | replies.Complaint | None, kind: str) -> Download | None:
            if isinstance(url, replies.Complaint):  # The site has the file, but no store to sign a URL for.
                url = f"api/arenaclient/v2/next-match/{match.database_id}/{seat}/{kind}/"
            return self._connection.download(url)

        return BotFiles(download(bot.bot_zip_url, "zip"), download(bot.bot_data_url, "data"))


def _within_its_seats(options: ClaimOptions, offers: Offers) -> ClaimOptions:
    """A claim cannot be undone, so none is made for a game that the arena's matches would not fit."""
    if offers.seats or not options.abilities:
        return options
    if not (of_two := [ability.but(seats=[2]) for ability in options.abilities if 2 in ability.seats]):
        raise InputError(
            "BadSettings", "This arena's matches have two seats. Serve it a game that takes two."
        )
    return replace(options, abilities=of_two)


def _what_we_play(extras: Extras, options: ClaimOptions) -> dict[str, object]:
    abilities = options.abilities
    if options.has_one_game and not any(ability.game in extras.uploads.games for ability in abilities):
        abilities = [ability.but(game=None) for ability in abilities]
    if not extras.client.leases:
        return {"games": [ability.game for ability in abilities if ability.game] or None}
    return {
        "abilities": [ability.to_wire() for ability in abilities] or None,
        "holder": options.holder or None,
    }


def _bot_in(match: replies.Match, seat: int) -> replies.Bot:
    return match.participants[seat - 1]
