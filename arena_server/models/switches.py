from django.db import models

from arena_server.models.prepared import Prepared


class Switches(models.Model):
    """What staff can turn off while the arena runs. There is one row at most."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    ladder = models.BooleanField(default=True, help_text="Off, no claim is answered. Results still count.")
    reissue = models.BooleanField(
        default=True, help_text="Off, a slot that asks again gets a new match, and not the one that it holds."
    )
    uploads = models.BooleanField(default=True, help_text="Off, authors can send no Bot Zip or Bot Data.")

    class Meta:
        verbose_name_plural = "switches"

    def __str__(self) -> str:
        return "Switches"

    @classmethod
    def current(cls) -> "Switches":
        return _stored.first() or cls()


_stored = Prepared(Switches.objects.all)
