import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import arena_server.rooms.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("arena_server", "0015_remote_seats"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Rating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mu", models.FloatField(default=25.0)),
                ("sigma", models.FloatField(default=8.333333333333334)),
                ("points", models.IntegerField(default=1600)),
                ("matches", models.PositiveIntegerField(default=0)),
                (
                    "bot",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="room_rating",
                        to="arena_server.bot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Room",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(default=arena_server.rooms.models.new_code, max_length=16, unique=True),
                ),
                ("settings", models.JSONField(default=dict)),
                ("is_rated", models.BooleanField(default=False)),
                ("allows_advice", models.BooleanField(default=False)),
                ("is_quick", models.BooleanField(default=False, help_text="The arena fills its seats.")),
                (
                    "is_charged",
                    models.BooleanField(default=True, help_text="It counts against its players' quotas."),
                ),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                (
                    "seen",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When one who belongs to it last looked."
                    ),
                ),
                (
                    "game",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="arena_server.game"
                    ),
                ),
                (
                    "host",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "match",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="arena_server.match",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RoomSeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "seen",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When they last looked at the room."
                    ),
                ),
                (
                    "bot",
                    models.ForeignKey(
                        help_text="None while it is free.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="arena_server.bot",
                    ),
                ),
                (
                    "room",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="rooms.room"
                    ),
                ),
                (
                    "taken_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=("room", "number"), name="one_room_seat_a_number")
                ],
            },
        ),
    ]
