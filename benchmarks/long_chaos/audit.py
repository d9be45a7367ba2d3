"""Holds the open arena to what the made-up games were. Each finding is a line, under its kind."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db.models import Count

from arena_server.models import Bot, Entry, Match, Outcome, Participation, StoredFile, Upload
from arena_server.models.files import LooseFile
from benchmarks.long_chaos.games import Game
from benchmarks.long_chaos.ladder import LEARNER

LOST, DOUBLED, MISDELIVERED, LEFT_BEHIND = KINDS = ("lost", "doubled", "misdelivered", "left behind")

Finding = tuple[str, str]


def audit(match_count: int) -> list[Finding]:
    return [*_in_results(match_count), *_in_standings(), *_in_bot_data(), *_in_storage()]


def _in_results(match_count: int) -> Iterator[Finding]:
    zips = {bot.name: f"sha256:{hashlib.sha256(_read(bot.zip)).hexdigest()}" for bot in Bot.objects.all()}
    seats = defaultdict(list)
    for seat in Participation.objects.select_related("bot", "log").order_by("seat"):
        seats[seat.match_id].append(seat)
    matches = list(Match.objects.select_related("result__replay").order_by("pk"))
    yield from [(LOST, "a match was never made")] * (match_count - len(matches))
    yield from [(DOUBLED, "a match was made once more")] * (len(matches) - match_count)
    for match in matches:
        result, seated = getattr(match, "result", None), seats[match.pk]
        if not result or not (game := Game.from_replay(_read(result.replay))):
            yield LOST, f"match {match.pk} has {f'no replay ({result.type})' if result else 'no result'}"
            continue
        names = [seat.bot.name for seat in seated]
        comparisons = {
            "replay": (game.number, match.pk),
            "bots": (game.bots, names),
            "zips": (game.zips, [zips[name] for name in names]),
            "winner": ([game.winner], [seat.seat for seat in seated if seat.outcome == Outcome.WIN]),
            "verdict": (game.verdict.message, (result.verdict or {}).get("message")),
            "logs": (
                [game.log_of(seat.seat) or b"" for seat in seated],
                [_read(seat.log) for seat in seated],
            ),
        }
        if wrong := [what for what, (played, stored) in comparisons.items() if played != stored]:
            yield MISDELIVERED, f"match {match.pk} has the wrong {' and '.join(wrong)}"


def _in_standings() -> Iterator[Finding]:
    decided = Participation.objects.filter(outcome__in=(Outcome.WIN, Outcome.LOSS))
    played = dict(decided.order_by().values_list("entry").annotate(Count("pk")))
    for entry in Entry.objects.select_related("bot"):
        surplus = entry.wins + entry.losses - played.get(entry.pk, 0)
        yield from [(DOUBLED, f"the standings count a match of {entry.bot.name} twice")] * surplus
        yield from [(LOST, f"the standings lack a match of {entry.bot.name}")] * -surplus


def _in_bot_data() -> Iterator[Finding]:
    bot = Bot.objects.get(name=LEARNER)
    played = Counter(bot.participations.exclude(match__result=None).values_list("match", flat=True))
    remembered = Counter(map(int, _read(bot.data).split()))
    yield from ((LOST, f"Bot Data lacks match {number}") for number in played - remembered)
    yield from ((DOUBLED, f"Bot Data has match {number} once too often") for number in remembered - played)


def _in_storage() -> Iterator[Finding]:
    wanted = set(Bot.objects.values_list("versions__file", flat=True))
    wanted.update(Bot.objects.values_list("data_versions__file", flat=True))
    wanted.update(Participation.objects.values_list("log", flat=True))
    wanted.update(Match.objects.values_list("result__replay", flat=True))
    rows = dict(StoredFile.objects.values_list("content", "pk"))
    folder = Path(settings.MEDIA_ROOT)
    on_disk = {str(file.relative_to(folder)) for file in folder.glob("*/*")}
    yield from ((LOST, f"the bytes of {name}") for name in rows.keys() - on_disk)
    for name in on_disk | rows.keys():
        if name not in rows or rows[name] not in wanted:
            yield LEFT_BEHIND, f"stored file {name}"
    for model in (Upload, LooseFile):
        yield from ((LEFT_BEHIND, str(row)) for row in model.objects.all())


def _read(file: StoredFile | None) -> bytes:
    path = file and Path(file.content.path)
    return path.read_bytes() if path and path.exists() else b""
