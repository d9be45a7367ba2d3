from typing import IO, Any, cast

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from arena_games.catalog import builtin_games
from arena_server.models import Game, Map, MapPool, StoredFile
from arena_server.models.files import release
from arena_server.website.admin.base import Admin


class GameForm(forms.ModelForm):  # type: ignore[type-arg]
    replay_extension = forms.SlugField(
        max_length=16, required=False, help_text="Without the dot, such as pgn. A built-in game needs none."
    )

    def clean_replay_extension(self) -> str:
        if builtin := builtin_games().get(self.cleaned_data.get("name", self.instance.name)):
            return builtin.spec.replay_extension
        if not (extension := self.cleaned_data["replay_extension"]):
            raise forms.ValidationError(f"Give one, or name a built-in game: {', '.join(builtin_games())}.")
        return str(extension)


@admin.register(Game)
class GameAdmin(Admin):
    form = GameForm
    list_display = ["name", "replay_extension"]

    def get_readonly_fields(self, request: HttpRequest, obj: Game | None = None) -> list[str]:
        return ["name"] if obj else []

    def is_deletable(self, row: Game) -> bool:
        return not row.bots.exists()


class MapForm(forms.ModelForm):  # type: ignore[type-arg]
    upload = forms.FileField(max_length=255, label="File", help_text="Clients get it under this file's name.")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["upload"].required = not self.instance.pk


@admin.register(Map)
class MapAdmin(Admin):
    form = MapForm
    fields = ["name", "upload"]
    list_display = ["name", "file_name", "file"]

    def changeform_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        """The file is stored first, since the form is saved under a lock."""
        if not (upload := request.FILES.get("upload")):
            return super().changeform_view(request, *args, **options)
        with StoredFile.storing(cast(IO[bytes], upload)) as stored:
            upload.stored = stored  # type: ignore[attr-defined]
            response = super().changeform_view(request, *args, **options)
            release(stored)  # If the form was refused.
        return response

    def save_model(self, request: HttpRequest, obj: Map, form: Any, change: bool) -> None:
        if not (upload := form.cleaned_data["upload"]):
            obj.save()
            return
        replaced = obj.file if change else None
        obj.file, obj.file_name = upload.stored, upload.name
        obj.save()
        release(replaced)

    def delete_model(self, request: HttpRequest, obj: Map) -> None:
        obj.delete()
        release(obj.file)

    def is_deletable(self, row: Map) -> bool:
        return not row.matches.exists()


@admin.register(MapPool)
class MapPoolAdmin(Admin):
    filter_horizontal = ["maps"]
