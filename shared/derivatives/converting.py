"""Makes a PDF of a Word file, by LibreOffice. It runs in a child process."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from accessio.shared.errors import AccessioError
from accessio.shared.files.formats import FORMATS
from accessio.shared.processes.offline import go_offline

SECONDS = 120
# Named, so that a file is never opened as whatever else its bytes may be.
_FILTERS = {
    "docx": "MS Word 2007 XML",
    "docm": "MS Word 2007 XML VBA",
    "doc": "MS Word 97",
    "rtf": "Rich Text Format",
    "odt": "writer8",
}
WORD_FILES = {FORMATS[extension].media_type: extension for extension in _FILTERS}
# No macros, and nothing that the file links to: that could be a file of this machine.
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Writer/Content/Update", "Link", "2"),
    ("Writer/Content/Update", "Field", "false"),
)


def write_reading_copy(program: str, path: str, media_type: str, target: str) -> None:
    extension = WORD_FILES[media_type]
    with tempfile.TemporaryDirectory(prefix="accessio-copy-") as name:
        folder = Path(name)
        shutil.copyfile(path, original := folder / f"document.{extension}")
        _write_profile(profile := folder / "profile")
        options = ["--headless", "--norestore", f"-env:UserInstallation={profile.as_uri()}"]
        options += [f"--infilter={_FILTERS[extension]}", "--convert-to", "pdf:writer_pdf_Export"]
        _run([program, *options, "--outdir", name, str(original)], name)
        if not (made := original.with_suffix(".pdf")).exists():
            raise AccessioError("could not open the file. It may be damaged, or need a password")
        shutil.copyfile(made, target)


def _write_profile(profile: Path) -> None:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{group}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop></item>'
        for group, name, value in _SETTINGS
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )


def _confine() -> None:
    os.nice(5)
    # It has a process group of its own, and would outlive a worker that is killed.
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    go_offline()


def _run(command: list[str], folder: str) -> None:
    without_secrets = {"PATH": os.environ.get("PATH", os.defpath), "HOME": folder, "TMPDIR": folder}
    quiet = subprocess.DEVNULL
    try:
        office = subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=quiet,
            cwd=folder,
            env=without_secrets | {"LANG": "C.UTF-8"},
            process_group=0,
            preexec_fn=_confine,
        )
    except subprocess.SubprocessError:
        raise AccessioError("was not started, since it cannot be kept off the network") from None
    try:
        office.wait(SECONDS)
    except subprocess.TimeoutExpired:
        raise AccessioError(f"took longer than {SECONDS} seconds") from None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(office.pid, signal.SIGKILL)
        office.wait()
