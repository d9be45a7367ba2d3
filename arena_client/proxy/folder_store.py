"""A folder in place of the cache, for a proxy that has no network. Its runtime carries the files."""

import shutil
from pathlib import Path

from arena_core.attempt import Report
from arena_core.units import Digest
from caching_server.digests import digest_of


class FolderStore:
    SCHEME = "file://"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.outputs = folder / "outputs"
        self.report_file = self.outputs / "report.json"
        self.outputs.mkdir(parents=True, exist_ok=True)

    def input(self, digest: Digest) -> Path:
        return self.folder / _file_name(digest)

    def stored_files(self) -> list[Path]:
        return [file for file in self.outputs.iterdir() if file != self.report_file]

    # The rest is what the proxy asks of an ArtifactStore.

    async def download(self, digest: Digest, destination: Path) -> None:
        shutil.copyfile(self.input(digest), destination)

    async def upload(self, owner: str, file: Path) -> Digest:
        digest = digest_of(file)
        shutil.copyfile(file, self.outputs / _file_name(digest))
        return digest

    async def add_report(self, owner: str, attempt: int, report: Report) -> None:
        self.report_file.write_text(report.to_json(), "utf-8")


def _file_name(digest: Digest) -> str:
    return digest.removeprefix("sha256:")
