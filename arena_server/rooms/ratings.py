"""What follows from a room's result."""

from django.db.models import QuerySet

from arena_server.models import Bot, Game, Match, Outcome, Result
from arena_server.rooms.models import Rating, Room
from arena_server.rules.skill import Skill, after_match


def points_of(bot: Bot) -> int:
    return bot.room_rating.points if hasattr(bot, "room_rating") else Skill().rating


def best_in(game: Game) -> QuerySet[Rating]:
    return Rating.objects.filter(bot__game=game).select_related("bot").order_by("-points", "pk")


def settle(result: Result, **_: object) -> None:
    """The result has locked its bots, and with them their ratings."""
    if result.match.kind != Match.Kind.ROOM or not (room := Room.objects.filter(match=result.match).first()):
        return
    seats = list(result.match.participations.all())
    if seats[0].outcome == Outcome.NONE:
        Room.objects.filter(pk=room.pk).update(is_charged=False)
    elif room.is_rated:
        ratings = [Rating.objects.get_or_create(bot_id=seat.bot_id)[0] for seat in seats]
        ranks, teams = [seat.rank or len(seats) for seat in seats], [seat.team for seat in seats]
        skills = after_match([rating.skill for rating in ratings], ranks, teams)
        for seat, rating, skill in zip(seats, ratings, skills, strict=True):
            seat.elo_before, seat.elo_after = rating.points, skill.rating
            seat.save(update_fields=["elo_before", "elo_after"])
            rating.mu, rating.sigma, rating.points, rating.matches = *skill, skill.rating, rating.matches + 1
            rating.save()
