"""What a competition is likely to cost a bot's author, from now to its end."""

import math
from dataclasses import dataclass
from datetime import timedelta
from statistics import mean

from django.utils import timezone

from arena_server.credits.model_use import seat_tokens
from arena_server.credits.models import Line, Stakes
from arena_server.models import Bot, Competition

OPEN_ENDED = timedelta(days=30)
_RECENT = timedelta(days=7)
_LINES_READ = 500


@dataclass(frozen=True)
class Forecast:
    fee: int
    matches: int = 0
    credits_a_match: int = 0
    is_measured: bool = True
    """Otherwise the bot has paid for no match lately, and a match is taken to cost its whole budget."""
    span: str = ""
    """What the matches are counted for, unless that is the whole competition."""

    @property
    def total(self) -> int:
        return self.fee + self.matches * self.credits_a_match


def forecast(bot: Bot, competition: Competition) -> Forecast:
    stakes: Stakes | None = getattr(competition, "stakes", None)
    fee = stakes.entry_fee if stakes and not competition.entries.filter(bot=bot).exists() else 0
    if not (bot.uses_models and (budget := seat_tokens(competition.game_id))):
        return Forecast(fee)
    lines = Line.objects.filter(user=bot.owner_id).order_by("-pk").values_list("kind", "bot", "amount")
    costs = [-amount for *about, amount in lines[:_LINES_READ] if about == [Line.Kind.MODEL_USE, bot.pk]]
    matches, span = _matches_to_come(
        competition, competition.entries.filter(is_active=True).exclude(bot=bot).count()
    )
    return Forecast(fee, matches, min(round(mean(costs or [budget])), budget), bool(costs), span)


def _matches_to_come(competition: Competition, rivals: int) -> tuple[int, str]:
    if competition.is_bracket:
        return _in_a_knockout(competition, rivals), "if it goes all the way"
    if competition.is_leaderboard:
        return competition.seed_count * (1 + competition.final_rounds), "for one version"
    rounds, span = _rounds_to_come(competition)
    if competition.seats == 2:
        in_a_round, in_the_final = (
            max(rivals // competition.divisions, 1),
            max(rivals, 1) * competition.final_rounds,
        )
    else:
        in_a_round, in_the_final = 1, _in_a_knockout(competition, rivals) if competition.final_rounds else 0
    return rounds * in_a_round + in_the_final, span


def _in_a_knockout(competition: Competition, rivals: int) -> int:
    """About half go on from each stage."""
    stages = max(math.ceil(math.log2(rivals + 1)), 1)
    if competition.format == Competition.Format.DOUBLE_ELIMINATION:
        stages *= 2
    return stages * competition.rotations * (competition.seats if competition.has_heats else 1)


def _rounds_to_come(competition: Competition) -> tuple[int, str]:
    now, end = timezone.now(), competition.deadline or competition.closes
    rounds, limit = competition.rounds.filter(is_final=False), competition.round_limit
    recent = list(rounds.filter(finished__gte=now - _RECENT).values_list("started", flat=True))
    left = None if limit is None else max(limit - rounds.count(), 0)
    if left is not None and not (recent and end):
        return left, ""
    if not recent:
        return 1, "for each round"
    at_this_pace = math.ceil(
        len(recent) * (max(end - now, timedelta()) if end else OPEN_ENDED) / (now - min(recent))
    )
    return at_this_pace if left is None else min(
        left, at_this_pace
    ), "" if end else f"for {OPEN_ENDED.days} days"
