from django.urls import path

from arena_server.rooms import api, pages

urlpatterns = [
    path("play/", pages.play, name="play"),
    path("play/<str:name>/", pages.new_room, name="new-room"),
    path("play/<str:name>/quick/", pages.quick_match, name="quick-match"),
    path("rooms/<slug:code>/", pages.room, name="room"),
    path("rooms/<slug:code>/seats/", pages.take_seat, name="take-seat"),
    path("rooms/<slug:code>/leave/", pages.leave, name="leave-room"),
    path("api/play/games/", api.games),
    path("api/play/games/<str:name>/rules/", api.rules),
    path("api/play/quick/", api.quick_match),
    path("api/play/remote-bots/", api.remote_bot),
    path("api/rooms/", api.open_room),
    path("api/rooms/<slug:code>/", api.room),
    path("api/rooms/<slug:code>/seats/", api.take_seat),
    path("api/rooms/<slug:code>/leave/", api.leave),
]
