from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("arena_server", "0012_hosts"),
    ]

    operations = [
        migrations.CreateModel(
            name="LooseFile",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
        ),
    ]
