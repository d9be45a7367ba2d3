"""A page in headless Chromium, of which the latest picture is always at hand."""

import asyncio
import shutil
from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error, Page, async_playwright

from arena_core.errors import InputError, OutageError
from arenactl.broadcast.picture import Picture

_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium(given: str | None) -> str:
    if found := next(filter(None, map(shutil.which, [given] if given else _NAMES)), None):
        return found
    raise InputError(
        "NoChromium", "There is no Chromium. Run `apt install chromium`, or name it with --chromium."
    )


class Screen:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.jpeg = b""
        self._trouble = ""
        page.on("crash", lambda _: self._note("its page crashed"))
        page.on("close", lambda _: self._note("it has exited"))
        # The page waits out a restart of its arena, but not one that costs it a part of itself.
        page.on("requestfailed", lambda request: self._note_loss(request.resource_type, is_lost=True))
        page.on(
            "response",
            lambda reply: self._note_loss(reply.request.resource_type, is_lost=reply.status >= 500),
        )

    def latest(self) -> bytes:
        if self._trouble:
            raise OutageError("BrowserFailed", f"Chromium shows nothing ({self._trouble}).")
        return self.jpeg

    async def film(self) -> None:
        """Chromium sends a picture only when the page changes."""
        session = await self.page.context.new_cdp_session(self.page)
        has_picture = asyncio.Event()

        async def take(frame: dict[str, Any]) -> None:
            self.jpeg = b64decode(frame["data"])
            has_picture.set()
            with suppress(Error):  # It may be closing.
                await session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        session.on("Page.screencastFrame", take)
        await session.send("Page.startScreencast", {"format": "jpeg", "quality": 90})
        async with asyncio.timeout(60):
            await has_picture.wait()

    def _note(self, trouble: str) -> None:
        self._trouble = self._trouble or trouble

    def _note_loss(self, kind: str, *, is_lost: bool) -> None:
        if is_lost and kind in ("document", "script", "stylesheet"):
            self._note("a part of the page did not load")


@asynccontextmanager
async def showing(url: str, picture: Picture, chromium: str, *, has_sandbox: bool) -> AsyncIterator[Screen]:
    """Chromium can reach the arena's host, and no other."""
    flags = [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {urlsplit(url).hostname}", "--no-proxy-server"]
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=chromium,
                args=[*flags, "--disable-gpu"],
                chromium_sandbox=has_sandbox,
                handle_sigterm=False,
                handle_sigint=False,
            )
        except Error as error:
            advice = "As root or in a container, add --no-sandbox." if has_sandbox else "Try it by itself."
            raise InputError("NoChromium", f"{chromium} does not start. {advice}") from error
        try:
            screen = Screen(
                await browser.new_page(viewport={"width": picture.width, "height": picture.height})
            )
            reply = await screen.page.goto(url)
            if not (reply and reply.ok):
                raise OutageError("NoArena", f"{url} answers {reply and reply.status}. Check the address.")
            yield screen
        except (Error, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "no picture"
            raise OutageError("BrowserFailed", f"Chromium cannot show {url} ({cause}).") from error
        finally:
            with suppress(Error):
                await browser.close()
