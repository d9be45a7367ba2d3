from django.urls import path

from arena_server.communities import views

urlpatterns = [
    path("competitions/<int:pk>/badge.svg", views.badge, name="competition-badge"),
    path("competitions/<int:pk>/embed/", views.embed, name="competition-embed"),
    path("competitions/<int:pk>/communities/", views.link, name="link-community"),
    path("games/<str:game>/badge.svg", views.badge, name="game-badge"),
    path("games/<str:game>/embed/", views.embed, name="game-embed"),
]
