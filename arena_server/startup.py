"""Makes a folder into an arena, and points Django at it. Models can be imported only after this."""

import secrets
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.signals import setting_changed
from django.db import DatabaseError, connection
from django.utils.functional import empty
from filelock import FileLock

from arena_core.errors import InputError, OutageError
from arena_core.units import seconds
from arena_server import settings as fixed_settings
from arena_server.hosting import database
from arena_server.options import Options, read_options

SECRET_KEY_FILE = "secret-key"


def set_up_django() -> None:
    if not settings.configured:
        settings.configure(**{name: value for name, value in vars(fixed_settings).items() if name.isupper()})
        django.setup()


def open_arena(folder: Path | None = None) -> None:
    """Create or migrate the arena in `folder`. A process has one arena open: the last that it opened."""
    open_with(read_options(folder))


def open_with(options: Options) -> None:
    folder, url = options.dir.absolute(), options.database_url
    set_up_django()
    database.use(
        database.postgres(url.get_secret_value()) if url else database.sqlite(folder / database.SQLITE_FILE)
    )
    _apply(options)
    _use_storage(options)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The server and a command may both be the first to come here.
        with FileLock(folder / "startup.lock"), closing(connection):
            database.migrate()
            settings.SECRET_KEY = _shared_secret_key() if url else _secret_key(folder / SECRET_KEY_FILE)
    except (OSError, DatabaseError) as error:
        if url and isinstance(error, DatabaseError):
            cause = str(error).strip().partition("\n")[0]
            advice = "Check that it runs, and ARENA_SERVER_DATABASE_URL."
            raise OutageError("NoDatabase", f"Cannot use the database ({cause}). {advice}") from error
        raise InputError(
            "BadFolder",
            f"Cannot keep an arena in {folder} ({error}). "
            "Repair that, or name another folder with --dir or ARENA_SERVER_DIR.",
        ) from error


def _apply(options: Options) -> None:
    settings.OPTIONS = options
    settings.MATCH_TIMEOUT_SECONDS = seconds(options.match_timeout)
    settings.QUOTA = options.quota
    settings.BOT_REGISTRIES = options.registries
    public = urlsplit(options.url or "")
    settings.CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"] if options.url else []
    settings.CSRF_COOKIE_SECURE = settings.SESSION_COOKIE_SECURE = public.scheme == "https"


def _use_storage(options: Options) -> None:
    settings.MEDIA_ROOT = str(options.dir.absolute() / "files")
    setting_changed.send(sender=None, setting="MEDIA_ROOT", value=settings.MEDIA_ROOT, enter=True)
    storage: object = empty
    if options.bucket:
        from arena_server.files.bucket import BucketStorage  # boto3 is large, and a folder does without it.

        storage = bucket = BucketStorage(options.bucket, options.bucket_prefix, options.bucket_url)
        bucket.connect()
    elif options.bucket_url:
        raise InputError(
            "BadSettings", "ARENA_SERVER_BUCKET_URL is set with no bucket. Set ARENA_SERVER_BUCKET too."
        )
    default_storage._wrapped = storage  # type: ignore[attr-defined]


def _secret_key(file: Path) -> str:
    if not file.exists() or not file.stat().st_size:
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as private_draft:
            private_draft.write(secrets.token_urlsafe(48))
        Path(private_draft.name).replace(file)
    return file.read_text()


def _shared_secret_key() -> str:
    from arena_server.hosting.models import SharedSecret

    secret, _ = SharedSecret.objects.get_or_create(
        name=SECRET_KEY_FILE, defaults={"value": secrets.token_urlsafe(48)}
    )
    return secret.value
