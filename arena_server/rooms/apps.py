from django.apps import AppConfig


class RoomsConfig(AppConfig):
    name = "arena_server.rooms"

    def ready(self) -> None:
        from arena_server.ladder.signals import match_finished
        from arena_server.rooms import ratings

        match_finished.connect(ratings.settle)
