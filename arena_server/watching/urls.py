from django.urls import path

from arena_server.watching import frames, views
from arena_server.watching.feed import ResultsFeed

urlpatterns = [
    path("api/matches/<int:pk>/frames/", frames.add_frames),
    path("watch/viewers/<str:game>", views.viewer, name="viewer"),
    path("watch/matches/<int:pk>", views.state, name="match-state"),
    path("watch/matches/<int:pk>/notes", views.notes, name="match-notes"),
    path("watch/playlist", views.playlist, name="playlist"),
    path("stream", views.stream, name="stream"),
    path("feed.atom", ResultsFeed(), name="feed"),
    path("competitions/<int:pk>/feed.atom", ResultsFeed(), name="competition-feed"),
]
