"""Rooms, and both ends of a match's live channel, as programs see them."""

import json
import selectors
import signal
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from urllib.parse import urlsplit

from websockets.sync.client import connect

from tests.support.command_line import ARENACTL, environment
from tests.support.waiting import eventually

SECONDS = 60


class Socket:
    """JSON over a WebSocket."""

    def __init__(self, url, path, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else None
        self._opening = connect(
            f"ws://{urlsplit(str(url)).netloc}{path}", additional_headers=headers, proxy=None
        )

    def __enter__(self):
        self.raw = self._opening.__enter__()
        return self

    def __exit__(self, *_):
        self.raw.close()

    def say(self, **message):
        self.raw.send(json.dumps(message))

    def hear(self):
        return json.loads(self.raw.recv(SECONDS))

    def next_of(self, type):
        return eventually(lambda: (message := self.hear())["type"] == type and message, SECONDS, pause=0)


class Visits:
    """One user's calls about rooms and seats."""

    def __init__(self, http, token):
        self.http, self.token = http, token

    def call(self, method, path, **body):
        headers = {"Authorization": f"Token {self.token}"}
        return self.http.request(method, f"/api/{path}", json=body or None, headers=headers)

    def post(self, path, **body):
        reply = self.call("POST", path, **body)
        assert reply.is_success, reply.text
        return reply.json()

    def refusal(self, path, **body):
        reply = self.call("POST", path, **body)
        assert reply.status_code == 409, reply.text
        return reply.json()["detail"]

    def open(self, *players, game="poker", **more):
        return self.post("rooms/", game=game, players=players, **more)

    def sit(self, room, **seating):
        return self.post(f"rooms/{room['code']}/seats/", **{"player": "@me", **seating})

    def look(self, room):
        return self.call("GET", f"rooms/{room['code']}/").json()

    def ticket(self, match, seat):
        return self.post(f"matches/{match}/seats/{seat}/ticket/")["ticket"]


@contextmanager
def arena_client(url, token, game, folder, *options, **variables):
    """`arenactl run`, until the block ends."""
    command = [*ARENACTL, "run", f"--arena={url}", f"--game={game}", *options]
    variables = environment(ARENA_TOKEN=token, ARENA_STATE_DIR=folder, **variables)
    with subprocess.Popen(command, env=variables) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


class Balancer:
    """Hands each connection to the next of `targets`, as a load balancer does, and can drop them all."""

    def __init__(self, *targets, host="127.0.0.1"):
        self.targets = list(targets)
        """Each is a host and a port, or a URL."""
        self._listener = socket.create_server((host, 0))
        self.address = f"{host}:{self._listener.getsockname()[1]}"
        self.url = f"http://{self.address}"
        self._open = set()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.drop_connections()

    def drop_connections(self):
        for connection in list(self._open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with suppress(OSError):
            for turn in count():
                near, _ = self._listener.accept()
                targets = self.targets
                threading.Thread(
                    target=self._carry, args=[near, targets[turn % len(targets)]], daemon=True
                ).start()

    def _carry(self, near, target):
        far_end = urlsplit(f"//{str(target).rpartition('//')[2]}")
        with suppress(OSError), ExitStack() as stack:
            self._open.add(stack.enter_context(near))
            stack.callback(self._open.discard, near)
            far = stack.enter_context(socket.create_connection((far_end.hostname, far_end.port)))
            selector = stack.enter_context(selectors.DefaultSelector())
            for source, sink in ((near, far), (far, near)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                selector.register(source, selectors.EVENT_READ, sink)
            while True:
                for ready, _ in selector.select():
                    if not (piece := ready.fileobj.recv(2**16)):
                        return
                    ready.data.sendall(piece)
