from django.urls import path

from arena_server.live import views

urlpatterns = [
    path("api/seats/", views.seats_in_play),
    path("api/matches/<int:pk>/seats/<int:seat>/ticket/", views.ticket),
    path("matches/<int:pk>/seats/<int:seat>/", views.seat_page, name="seat"),
    path("matches/<int:pk>/seats/<int:seat>/ticket/", views.ticket_for_a_page, name="seat-ticket"),
]
