"""The cache and our arena against an S3 server that refuses boto3's optional checksums."""

import io
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.core.files import File

from arena_core.errors import OutageError
from arena_server.files.bucket import BucketStorage
from arena_server.startup import set_up_django
from caching_server.bucket import Bucket

from tests.support.cache import digest_of


class Refusing(BaseHTTPRequestHandler):
    """It lists nothing, and gives back what was last put."""

    protocol_version = "HTTP/1.1"

    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = 200, b"<Result><UploadId>1</UploadId></Result>"
        if any("checksum" in name.lower() or name.lower() == "x-amz-trailer" for name in self.headers):
            status, reply = 400, b"<Error><Code>InvalidArgument</Code><Message>checksum</Message></Error>"
        elif self.command == "PUT":
            self.server.bodies.append(body)
            reply = b""
        elif self.command == "GET" and "?" not in self.path:
            reply = self.server.bodies[-1]
        self.send_response(status)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_PUT = do_POST = answer  # noqa: N815

    def log_message(self, *_):
        """The default writes to standard error."""


@pytest.fixture
def bodies(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.bodies = []
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            monkeypatch.delenv(name)
        variables = {
            "ENDPOINT_URL_S3": f"http://127.0.0.1:{server.server_port}",
            "DEFAULT_REGION": "us-east-1",
            "EC2_METADATA_DISABLED": "true",
            **dict.fromkeys(("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"), "test"),
            **dict.fromkeys(("CONFIG_FILE", "SHARED_CREDENTIALS_FILE"), os.devnull),
        }
        for name, value in variables.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server.bodies
        server.shutdown()


def test_the_cache_stores_a_file(bodies):
    assert Bucket("files").pin("match", digest_of(b"replay"), io.BytesIO(b"replay"))
    assert b"replay" in bodies


def test_our_arena_stores_and_reads_a_file_and_stores_a_large_one_whole(bodies):
    set_up_django()
    storage = BucketStorage("files", "")
    storage.save("small", File(io.BytesIO(b"replay")))
    assert storage.open_from("small", 0).read() == b"replay"
    storage.save("large", File(io.BytesIO(bytes(9 * 2**20))))
    assert sorted(map(len, bodies)) == [6, 9 * 2**20]


def test_boto3s_own_variable_brings_them_back(bodies, monkeypatch):
    monkeypatch.setenv("AWS_REQUEST_CHECKSUM_CALCULATION", "when_supported")
    with pytest.raises(OutageError, match="InvalidArgument"):
        Bucket("files").pin("match", digest_of(b"replay"), io.BytesIO(b"replay"))
