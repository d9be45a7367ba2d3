import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena_server", "0014_finding_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="bot",
            name="notes_are_public",
            field=models.BooleanField(
                default=False,
                help_text="Whether anyone may read the notes on its moves, once a game is over.",
            ),
        ),
        migrations.AddField(
            model_name="competition",
            name="allows_remote_seats",
            field=models.BooleanField(
                default=False,
                help_text="Whether bots may play from their authors' machines, unlimited and perhaps with help.",
            ),
        ),
        migrations.AddField(
            model_name="game",
            name="own_room_choices",
            field=models.JSONField(editable=False, help_text="Likewise.", null=True),
        ),
        migrations.AddField(
            model_name="match",
            name="own_settings",
            field=models.JSONField(editable=False, help_text="Its room's.", null=True),
        ),
        migrations.AddField(
            model_name="participation",
            name="is_advised",
            field=models.BooleanField(editable=False, help_text="By the one who seated it.", null=True),
        ),
        migrations.AddField(
            model_name="participation",
            name="seated_by",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                help_text="In a room.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="bot",
            name="name",
            field=models.CharField(
                db_index=True,
                max_length=50,
                validators=[django.core.validators.RegexValidator("\\A[A-Za-z0-9._-]{1,50}\\Z")],
            ),
        ),
        migrations.AlterField(
            model_name="bot",
            name="type",
            field=models.CharField(
                choices=[
                    ("python", "python"),
                    ("dotnetcore", "dotnetcore"),
                    ("java", "java"),
                    ("nodejs", "nodejs"),
                    ("cppwin32", "cppwin32"),
                    ("cpplinux", "cpplinux"),
                    ("command", "command"),
                    ("image", "image"),
                    ("person", "person"),
                    ("remote", "remote"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="botversion",
            name="type",
            field=models.CharField(
                choices=[
                    ("python", "python"),
                    ("dotnetcore", "dotnetcore"),
                    ("java", "java"),
                    ("nodejs", "nodejs"),
                    ("cppwin32", "cppwin32"),
                    ("cpplinux", "cpplinux"),
                    ("command", "command"),
                    ("image", "image"),
                    ("person", "person"),
                    ("remote", "remote"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="match",
            name="kind",
            field=models.CharField(
                choices=[
                    ("competition", "Competition"),
                    ("requested", "Requested"),
                    ("trial", "Trial"),
                    ("room", "Room"),
                ],
                default="competition",
                max_length=16,
            ),
        ),
        migrations.AddConstraint(
            model_name="bot",
            constraint=models.UniqueConstraint(
                condition=models.Q(("type", "person"), _negated=True),
                fields=("name",),
                name="one_bot_a_name",
                violation_error_message="Bot with this Name already exists.",
            ),
        ),
    ]
