"""How a game's viewer is served. `arenactl play me` does it likewise, so this needs no Django."""

from pathlib import Path

# The page is somebody's program. It gets no origin, and so no cookie, and can reach nothing.
HEADERS = {
    "Content-Security-Policy": (
        "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
        "img-src data:; font-src data:; form-action 'none'; frame-ancestors 'self'"
    )
}
TEXT_VIEWER = Path(__file__).with_name("text_viewer.html")
