import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("arena_server", "0014_finding_indexes"), ("credits", "0003_held_prizes")]

    operations = [
        migrations.CreateModel(
            name="UnusedBudget",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("times", models.PositiveIntegerField(default=0)),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="arena_server.botversion",
                    ),
                ),
            ],
        ),
    ]
