"""ReplayWeb.page's files. They are under the AGPL, so they are installed apart, into the store."""

import hashlib
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import quote, urlsplit

import msgspec

from accessio.shared.context import Context
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.settings import FromEnvironment, Settings

VERSION = "2.5.3"
PACKAGE = f"replaywebpage@{VERSION}"
SOURCE_CODE = f"https://github.com/webrecorder/replayweb.page/tree/v{VERSION}"
ROOT = "/replay"
SHA256 = {
    "LICENSE": "8486a10c4393cee1c25392769ddd3b2d6c242d6ec7928e1414efff7dfb2f07ef",
    "sw.js": "29a833e871e2f9b7f135f5b86bba0476b69ad975c129c2473ff5055f73f5a2d0",
    "ui.js": "ad95b260fa467a6c4799e669ad76ac8e7d5abefa71d1a2970ae6b63dc454a3c3",
}


class ReplaySettings(FromEnvironment, frozen=True, kw_only=True):
    replay_url: Annotated[str, msgspec.Meta(pattern=r"^https?://[\w.:\[\]-]+/?$")] | None = None

    @property
    def host(self) -> str | None:
        return urlsplit(self.replay_url or "").hostname

    def check_against(self, common: Settings) -> None:
        if self.host and self.host == urlsplit(common.public_url or "").hostname:
            raise BadInput(
                "Bad setting: ACCESSIO_REPLAY_URL needs a host name of its own. Archived scripts "
                "run there, and another port would not keep them from staff's cookies"
            )


def key_of_file(name: str) -> str:
    return f"player/{VERSION}/{name}"


async def is_installed(context: Context) -> bool:
    return await context.store.size(key_of_file("ui.js")) is not None


async def replay_address(context: Context, plan_id: str, crawl_id: int, url: str) -> str | None:
    """None where replay with scripts is not set up."""
    start = context.settings.of(ReplaySettings).replay_url
    if start and await is_installed(context):
        return f"{start.rstrip('/')}{ROOT}/{plan_id}/{crawl_id}/?url={quote(url, safe='')}"
    return None


async def install(context: Context, package: Path | None) -> None:
    with TemporaryDirectory() as scratch:
        files = _checked_files(package or _download(Path(scratch)))
    for name, content in files.items():  # ui.js last, since it stands for them all
        with context.store.spool() as path:
            path.write_bytes(content)
            await context.store.replace_file(key_of_file(name), path)


def _download(folder: Path) -> Path:
    """By npm, which knows the registry or mirror that this machine uses."""
    by_hand = f"Get the package with `npm pack {PACKAGE}` elsewhere, and name its file here."
    if not (npm := shutil.which("npm")):
        raise BadInput(f"npm is not installed. {by_hand}")
    command = [npm, "pack", "--silent", "--ignore-scripts", PACKAGE]
    if subprocess.run(command, cwd=folder, capture_output=True).returncode:
        raise AccessioError(f"npm could not download {PACKAGE}. {by_hand}")
    return next(folder.glob("*.tgz"))


def _checked_files(package: Path) -> dict[str, bytes]:
    wrong = BadInput(f"{package.name} is not {PACKAGE} as published. Nothing was installed.")
    try:
        with tarfile.open(package) as archive:
            members = {name: archive.extractfile(f"package/{name}") for name in SHA256}
            files = {name: member.read(16 << 20) for name, member in members.items() if member}
    except (tarfile.TarError, KeyError, EOFError):
        raise wrong from None
    if {name: hashlib.sha256(content).hexdigest() for name, content in files.items()} != SHA256:
        raise wrong
    return files
