from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


class PaymentsConfig(AppConfig):
    name = "arena_server.payments"

    def ready(self) -> None:
        from allauth.socialaccount.models import SocialAccount

        from arena_server.payments import supporters

        for signal in (post_save, post_delete):
            signal.connect(supporters.follow_link, SocialAccount)
