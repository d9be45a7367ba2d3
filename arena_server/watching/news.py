"""A result, as it is told to those who follow the play."""

from django.urls import reverse

from arena_core.units import readable_score
from arena_server.models import Cause, Match, Outcome


def is_news(match: Match) -> bool:
    """A trial is between an author and the arena."""
    return match.kind != Match.Kind.TRIAL


def headline(match: Match) -> str:
    seats = match.seats

    def those(outcome: Outcome) -> str:
        return _listed([seat.bot.name for seat in seats if seat.outcome == outcome])

    if winners := those(Outcome.WIN):
        return f"{winners} beat {those(Outcome.LOSS)}"
    if losers := those(Outcome.LOSS):
        return f"{losers} {({1: 'failed', 2: 'both lost'}).get(len(seats), 'all lost')}"
    if not (tied := those(Outcome.TIE)):
        return f"{match.lineup} was not played"
    if len(seats) > 1:
        return f"{tied} tied"
    return f"{tied} finished" if seats[0].score is None else f"{tied} scored {readable_score(seats[0].score)}"


def heading(match: Match) -> str:
    """For its own page, which shows the bots already."""
    seats = match.seats
    if not is_news(match) and seats[0].outcome != Outcome.NONE:
        failed = [str(seat.seat) for seat in seats if seat.is_at_fault]
        return f"{seats[0].bot.name} {f'failed in seat {_listed(failed)}' if failed else 'played to the end'}"
    if len(winners := [seat.bot for seat in seats if seat.outcome == Outcome.WIN]) == 1:
        return f"{winners[0].name} wins"
    if seats[0].outcome == Outcome.NONE:
        return Cause(seats[0].cause).label.capitalize()
    if len(seats) != 2:
        return headline(match)
    return "Tie" if seats[0].outcome == Outcome.TIE else "Both lose"


def particulars(match: Match) -> str:
    verdict = match.result.parsed_verdict
    return verdict.message if verdict else f"{match.result.type}, after {match.result.game_steps} steps."


def outcome(match: Match) -> str:
    return f"{headline(match)}. {particulars(match)}"


def page_path(match: Match) -> str:
    return reverse("match", args=[match.pk])


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
