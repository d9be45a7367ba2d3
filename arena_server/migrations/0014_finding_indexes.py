from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena_server", "0013_loose_files"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="match",
            index=models.Index(fields=["competition", "id"], name="match_in_competition"),
        ),
        migrations.AddIndex(
            model_name="participation",
            index=models.Index(
                condition=models.Q(("outcome", "none")), fields=["match"], name="seat_that_did_not_count"
            ),
        ),
    ]
