from django.urls import path

from arena_server.payments import views

urlpatterns = [
    path("webhooks/<slug:name>/", views.webhook),
    path("my/credits/buy/<int:pk>/", views.buy, name="buy"),
    path("my/credits/bought/", views.bought, name="bought"),
]
