"""Who may attend a seat, and the ticket with which they do."""

import hashlib
import secrets
from dataclasses import dataclass
from functools import partial
from typing import cast

from django.db import transaction
from django.db.models import Q

from arena_core.errors import InputError
from arena_core.seat_socket import Join, Role, Welcome
from arena_server.authors.refusals import ForbiddenError
from arena_server.ladder.refusals import RefusedError
from arena_server.live import bus, topics
from arena_server.live.models import Ticket
from arena_server.models import Match, Participation, User, Viewer

_OVER = "This match is over."


@dataclass(frozen=True)
class Admission:
    match: int
    turn: int
    welcome: Welcome


def role_at(seat: Participation, viewer: Viewer) -> Role | None:
    """Staff have none, since they may play too. One who plays in a match sees no other seat of it."""
    if not (isinstance(viewer, User) and seat.bot.is_run_by(viewer)) or seat.match.is_withheld:
        return None
    if seat.bot.is_remote:
        return "player"
    if any(other.bot.is_remote and other.bot.is_run_by(viewer) for other in seat.match.seats):
        return None
    return "advisor" if seat.is_advised and seat.seated_by_id == viewer.pk else "author"


@transaction.atomic
def issue(seat: Participation, user: User) -> str:
    """The seat's earlier ticket ends here."""
    if not (role := role_at(seat, user)):
        raise ForbiddenError("This seat is not yours.")
    if seat.match.status == Match.Status.FINISHED:
        raise RefusedError(_OVER)
    key = secrets.token_urlsafe(24)
    ticket, _ = Ticket.objects.select_for_update().get_or_create(seat=seat, defaults={"digest": _digest(key)})
    ticket.digest, ticket.role, ticket.holder = _digest(key), role, ""
    _take_turn(ticket)
    return key


@transaction.atomic
def admit(join: Join) -> Admission:
    """Raises InputError."""
    mine = Q(digest=_digest(join.ticket), seat__bot__owner__is_active=True)
    if not (ticket := Ticket.objects.select_for_update(of=["self"]).filter(mine).first()):
        raise InputError(
            "WrongTicket", "No seat has this ticket. A newer one may have replaced it. Ask for another."
        )
    match = ticket.seat.match
    if ticket.holder not in ("", join.holder):
        raise InputError(
            "TicketInUse", "Another holder has used this ticket. Ask for a new one, which ends theirs."
        )
    if match.status == Match.Status.FINISHED and not ticket.holder:  # One who was there still hears the end.
        raise InputError("TooLate", _OVER)
    ticket.holder = join.holder
    _take_turn(ticket)
    names = [bot.name for bot in match.bots]
    welcome = Welcome(game=match.game.name, seat=ticket.seat.seat, role=cast(Role, ticket.role), names=names)
    return Admission(match.pk, ticket.turn, welcome)


def _take_turn(ticket: Ticket) -> None:
    ticket.turn += 1
    ticket.save()
    topic = topics.to_seat(ticket.seat.match_id, ticket.seat.seat)
    transaction.on_commit(partial(bus.announce, topic, f"{topics.REPLACED}{ticket.turn}"))


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
