"""Takes an order from the proxy, runs it, and reports how it ended.

In a pod:   launcher.pyz SOCKET WAIT_SECONDS FOLDER...
Elsewhere:  launcher.pyz --local FOLDER... [-- READABLE...], with the proxy's socket as standard input
Anywhere:   launcher.pyz --probe [-- READABLE...], to print the protections that a child would get

The child runs in the current directory, and the folders count towards its disk limit. Once confined, it
writes nowhere else. Where we have no namespaces of our own, the paths after "--" say what else it may read.
"""

from __future__ import annotations

import json
import os
import select
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

from bot_controller.child import Child, prepare_to_be_a_parent, runtime_version
from bot_controller.confinement import Confined, Surroundings, confine
from bot_controller.devices import visible_devices
from bot_controller.messages import LOCAL, PROBE, Order

_LAST_OUTPUT_SECONDS = 2


def main() -> None:
    first, *rest = sys.argv[1:]
    readable = None
    if "--" in rest:
        rest, readable = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    if first == PROBE:
        probe(readable)
        return
    surroundings = Surroundings(rest if first == LOCAL else rest[1:], readable, first == LOCAL)
    prepare_to_be_a_parent(surroundings)
    # A copy, since a child speaks on it after taking another standard input.
    proxy = socket.socket(fileno=os.dup(0)) if first == LOCAL else _connect(first, float(rest[0]))
    with proxy, suppress(ConnectionError):
        while _serve(proxy, surroundings):
            pass


def probe(readable: list[str] | None = None) -> None:
    if os.fork():
        sys.exit(os.wait()[1] > 0)
    print(*confine(Surroundings([], readable), has_seat_port=True, has_model_port=True).protections)


def _connect(path: str, wait_seconds: float) -> socket.socket:
    deadline = time.monotonic() + wait_seconds
    pause_seconds = 0.002
    while time.monotonic() < deadline:
        proxy = socket.socket(socket.AF_UNIX)
        if proxy.connect_ex(path) == 0:
            return proxy
        proxy.close()
        time.sleep(pause_seconds := min(pause_seconds * 1.2, 0.02))
    sys.exit(f"The proxy did not appear within {wait_seconds:g} s. Look at the proxy container's log.")


def _serve(proxy: socket.socket, surroundings: Surroundings) -> bool:
    """Says whether another order may follow."""
    line, streams, _, _ = socket.recv_fds(proxy, 2**16, 4)
    while not line.endswith(b"\n"):
        more = proxy.recv(2**16)
        if not more:
            return False  # The match ended before it needed us.
        line += more
    order = Order(**json.loads(line))
    if order.has_devices:
        surroundings = surroundings._replace(devices=visible_devices(surroundings.has_namespaces))
    streams, to_show = streams[:3], streams[3:]
    runtime = runtime_version(order)

    def announce(confined: Confined) -> None:
        _send(
            proxy,
            event="confined",
            isolation=confined.protections,
            reaches_ports=confined.has_internet_sockets,
        )

    try:
        child = Child(order, streams, surroundings, announce)
    except subprocess.SubprocessError:
        return False  # The proxy has heard what is lacking.
    except OSError as error:
        _send(proxy, event="failed", errno=error.errno)
        return False
    finally:
        for stream in streams:
            os.close(stream)
    # Only now, since a process with threads cannot safely fork.
    showing = threading.Thread(target=_show, args=(to_show,), daemon=True)
    showing.start()
    try:
        _send(proxy, event="started", runtime=runtime)
        _watch(child, proxy)
    finally:
        ending = child.stop()
    _send(proxy, event="ended", **ending._asdict())
    child.finish_with_its_files()
    showing.join(_LAST_OUTPUT_SECONDS)
    return order.may_be_followed


def _show(pipes: list[int]) -> None:
    for pipe in pipes:
        with suppress(OSError):
            while text := os.read(pipe, 2**16):
                while text:
                    text = text[os.write(1, text) :]


def _watch(child: Child, proxy: socket.socket) -> None:
    wakers = [proxy.fileno()]
    with suppress(AttributeError, OSError):  # Without a pidfd, an exit is seen at the next check.
        wakers.append(os.pidfd_open(child.pid))
    while not child.is_over():
        if proxy.fileno() in select.select(wakers, [], [], child.seconds_to_next_check())[0]:
            return


def _send(proxy: socket.socket, **message: object) -> None:
    proxy.sendall(json.dumps(message).encode() + b"\n")
