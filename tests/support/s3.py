"""A real S3 server on loopback: SeaweedFS."""

import os
import socket
import subprocess
from contextlib import ExitStack, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.waiting import eventually

_PORTS = [f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


class S3Server:
    """Keeps its ports and its objects when it is stopped and started again."""

    def __init__(self, weed, folder):
        with ExitStack() as stack:
            listeners = {flag: stack.enter_context(socket.create_server(("127.0.0.1", 0))) for flag in _PORTS}
            ports = {flag: listener.getsockname()[1] for flag, listener in listeners.items()}
        self._folder = folder
        self._command = [
            *(weed, "server", "-s3", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=100"),
            *("-master.peers=none", "-master.electionTimeout=200ms", "-master.heartbeatInterval=50ms"),
            *("-volume.minFreeSpace=0", "-volume.preStopSeconds=0", "-s3.port.iceberg=0"),
            *(f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")),
            *(f"{flag}={port}" for flag, port in ports.items()),
        ]
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['-s3.port']}",
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{ports['-s3.port']}",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test-secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }
        self.bucket = "arena"
        self.client = boto3.client(
            "s3",
            endpoint_url=self.variables["AWS_ENDPOINT_URL"],
            aws_access_key_id="test",
            aws_secret_access_key="test-secret",
            region_name="us-east-1",
            config=Config(retries={"total_max_attempts": 1}),
        )

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with (self._folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                self._command, env=self.variables, cwd=self._folder, stdout=log, stderr=log
            )
        try:
            eventually(self._is_serving)
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self._process.kill()
        self._process.wait()

    def keys(self, prefix):
        listed = self.client.list_objects_v2(Bucket=self.bucket, Prefix=prefix).get("Contents", [])
        return [entry["Key"] for entry in listed]

    def _is_serving(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()[-2000:]
        with suppress(BotoCoreError, ClientError):
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket=self.bucket)
            # Only once, since a write may be held up for the first 15 s after each start.
            if not self.keys("ready"):
                self.client.put_object(Bucket=self.bucket, Key="ready", Body=b"yes")
            return self.client.get_object(Bucket=self.bucket, Key="ready")["Body"].read()
