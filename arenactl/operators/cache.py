"""`arenactl cache`."""

import asyncio
from pathlib import Path

import structlog

from arena_core.errors import InputError
from arena_core.units import byte_count
from arenactl.settings import Settings
from caching_server.legacy import LegacyPort
from caching_server.origins import Origins
from caching_server.server import running_cache

MIN_KEY_LENGTH = 16


async def serve_cache(settings: Settings, host: str, port: int) -> None:
    key = _read_key(settings.cache_key_file)
    legacy = _legacy_port(settings)
    capacity_bytes = byte_count(settings.cache_size)
    async with running_cache(
        settings.cache_dir, capacity_bytes=capacity_bytes, key=key, host=host, port=port, legacy=legacy
    ) as url:
        also = {"legacy_port": legacy.port} if legacy else {}
        structlog.get_logger().info("serving", url=url, size=settings.cache_size, **also)
        await asyncio.Event().wait()


def _legacy_port(settings: Settings) -> LegacyPort | None:
    if settings.cache_legacy_port is None:
        return None
    try:
        return LegacyPort(settings.cache_legacy_port, Origins.parse(settings.cache_legacy_origins))
    except ValueError as error:
        raise InputError(
            "BadSetting",
            "ARENA_CACHE_LEGACY_PORT needs a valid ARENA_CACHE_LEGACY_ORIGINS. List the servers to fetch "
            "from as https://HOST or http://HOST:PORT, with commas between them and no path or wildcard.",
        ) from error


def _read_key(file: Path | None) -> str:
    advice = f"Set ARENA_CACHE_KEY_FILE to a file with a secret of {MIN_KEY_LENGTH} or more ASCII characters."
    if file is None:
        raise InputError("NoKey", f"The cache has no key. {advice}")
    try:
        key = file.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise InputError("NoKey", f"Cannot read {file} ({error.strerror}). {advice}") from error
    if len(key) < MIN_KEY_LENGTH or not (key.isascii() and key.isprintable()):
        raise InputError("NoKey", f"{file} does not hold a usable key. {advice}")
    return key
