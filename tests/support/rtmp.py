"""Debian's nginx with its RTMP module, on loopback."""

import socket
import subprocess
from pathlib import Path

from tests.support.command_line import free_port
from tests.support.outside import program
from tests.support.waiting import eventually

MODULE = Path("/usr/lib/nginx/modules/ngx_rtmp_module.so")
CONFIG = """
load_module {module};
daemon off; master_process off; pid {folder}/nginx.pid;
events {{}}
rtmp {{ access_log off; server {{ listen 127.0.0.1:{port}; application live {{ live on; wait_key on; }} }} }}
"""


class RtmpServer:
    def __init__(self, folder):
        self._nginx, self._folder, self._port = program("nginx"), folder, free_port()
        if not MODULE.exists():
            program("libnginx-mod-rtmp")  # It skips, or in CI fails.
        self.address = f"rtmp://127.0.0.1:{self._port}/live"
        (folder / "nginx.conf").write_text(CONFIG.format(module=MODULE, folder=folder, port=self._port))

    def __enter__(self):
        self._process = subprocess.Popen([self._nginx, "-e", "stderr", "-c", self._folder / "nginx.conf"])
        eventually(self._is_listening)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
