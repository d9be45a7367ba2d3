"""The pages on which people find a game to play."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from arena_server.ladder.refusals import RefusedError
from arena_server.models import Game, User
from arena_server.rooms import quick, ratings, seating
from arena_server.rooms.looking import described, room_for
from arena_server.website.once import acts_once
from arena_server.website.paging import words
from arena_server.website.templatetags.site import spaced
from arena_server.website.visitors import SignedIn, showing_refusals

BEST_SHOWN = 5
SUGGESTED_BOTS = 300
_BOT_NAME = forms.TextInput({"list": "bot-names", "autocomplete": "off"})


class RoomForm(forms.Form):
    def __init__(self, game: Game, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._game, counts = game, game.seats
        self.fields["seats"] = forms.IntegerField(
            min_value=counts.min, max_value=counts.max, initial=counts.usual
        )
        if counts.min == counts.max:
            self.fields["seats"].widget = forms.HiddenInput()
        self.fields["own_seat"] = forms.IntegerField(
            required=False,
            min_value=1,
            max_value=counts.max,
            initial=1,
            label="Your seat",
            help_text="Leave it empty to seat only others.",
        )
        if counts.max > 1:
            self.fields["against"] = forms.CharField(
                required=False,
                widget=_BOT_NAME,
                label="Against the bot",
                help_text="It takes the first free seat. Anybody with the room's link can fill the others.",
            )
        for name, values in game.room_choices.items():
            self.fields[f"set_{name}"] = forms.ChoiceField(
                choices=[(each, each) for each in values], label=spaced(name)
            )
        self.fields["is_rated"] = forms.BooleanField(required=False, label="Rated")
        self.fields["allows_advice"] = forms.BooleanField(
            required=False, label="Authors may advise their bots"
        )

    def open_for(self, host: User) -> str:
        given = self.cleaned_data
        names: list[str | None] = [None] * given["seats"]
        if (own := given["own_seat"]) and own > len(names):
            raise RefusedError(f"The room has {len(names)} seats. Choose one of those.")
        if own:
            names[own - 1] = seating.ME
        if given.get("against") and None in names:
            names[names.index(None)] = given["against"]
        players = [seating.player_named(name, host, self._game) if name else None for name in names]
        settings = {name: given[f"set_{name}"] for name in self._game.room_choices}
        kind = {name: given[name] for name in ("is_rated", "allows_advice")}
        return seating.open_room(host, self._game, players, settings, **kind).code


class SeatForm(forms.Form):
    seat = forms.IntegerField()
    player = forms.CharField()


@require_safe
def play(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {
        "games": [(game, ratings.best_in(game)[:BEST_SHOWN]) for game in seating.games_with_rooms()]
    }
    if isinstance(user := request.user, User):
        context |= {"rooms": seating.unfinished_rooms(user), "allowance": seating.allowance_of(user)}
    return render(request, "rooms/play.html", context)


@login_required
@acts_once
def new_room(request: SignedIn, name: str) -> HttpResponse:
    game = _game(name)
    form = RoomForm(game, request.POST or None, initial={"against": words(request, "against")})
    if form.is_valid():
        with showing_refusals(form):
            return redirect("room", form.open_for(request.user))
    names = seating.suggested_bots(request.user, game, SUGGESTED_BOTS)
    return render(request, "rooms/new_room.html", {"game": game, "form": form, "names": names})


@require_POST
@login_required
def quick_match(request: SignedIn, name: str) -> HttpResponse:
    with showing_refusals(request):
        return redirect("room", quick.ask(request.user, _game(name)).code)
    return redirect("play")


@require_safe
@never_cache
def room(request: HttpRequest, code: str) -> HttpResponse:
    shown = room_for(request.user, code)
    state = described(shown, request.user)
    if request.GET.get("as") == "json":
        return JsonResponse(state)
    if state["status"] in ("playing", "finished"):
        own = [seat["number"] for seat in state["seats"] if seat["role"] in ("player", "advisor")]
        persons = [each.number for each in shown.seats.filter(number__in=own).exclude(bot__type="remote")]
        return redirect("seat", shown.match_id, persons[0]) if persons else redirect("match", shown.match_id)
    context = {
        "room": shown,
        "state": state,
        "link": request.build_absolute_uri(request.path),
        "is_in_it": request.user == shown.host or any(seat["isYours"] for seat in state["seats"]),
        "names": seating.suggested_bots(request.user, shown.game, SUGGESTED_BOTS),
    }
    return render(request, "rooms/room.html", context)


@require_POST
@login_required
def take_seat(request: SignedIn, code: str) -> HttpResponse:
    shown, form = room_for(request.user, code), SeatForm(request.POST)
    with showing_refusals(request):
        if not form.is_valid():
            raise RefusedError("Give the name of a bot.")
        player = seating.player_named(form.cleaned_data["player"], request.user, shown.game)
        seating.take_seat(request.user, shown, player, form.cleaned_data["seat"])
    return redirect("room", code)


@require_POST
@login_required
def leave(request: SignedIn, code: str) -> HttpResponse:
    with showing_refusals(request):
        seating.leave(request.user, room_for(request.user, code))
        messages.success(request, "You have left the room.")
    return redirect("play")


def _game(name: str) -> Game:
    try:
        return seating.game_named(name)
    except RefusedError:
        raise Http404 from None
