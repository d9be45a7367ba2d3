from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "arena_server.accounts"

    def ready(self) -> None:
        from django.contrib.auth.signals import user_logged_in

        from arena_server.accounts import letters, recent_sign_in
        from arena_server.ladder.signals import trial_failed

        trial_failed.connect(letters.queue_for_failed_trial)
        user_logged_in.connect(recent_sign_in.note_the_time)
