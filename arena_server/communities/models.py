from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models
from django.db.models import Q

from arena_server.models import Competition, Game

MAX_COMMUNITIES = 10


class Community(models.Model):
    name = models.CharField(max_length=50, help_text="Such as: Our Discord")
    url = models.CharField("address", max_length=500, validators=[URLValidator(["http", "https"])])
    game = models.ForeignKey(Game, models.CASCADE, null=True, blank=True, related_name="communities")
    competition = models.ForeignKey(
        Competition, models.CASCADE, null=True, blank=True, related_name="communities"
    )

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "communities"
        constraints = [
            models.CheckConstraint(
                condition=Q(game=None) ^ Q(competition=None),
                name="community_of_one_thing",
                violation_error_message="Choose either a game or a competition.",
            )
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        others = Community.objects.filter(game=self.game, competition=self.competition).exclude(pk=self.pk)
        if not self.name.isprintable() or others.filter(name=self.name).exists():
            raise ValidationError({"name": "Give one line of text, which none of its other links has."})
        if others.count() >= MAX_COMMUNITIES:
            raise ValidationError(f"It has {MAX_COMMUNITIES} communities already. Remove one first.")
