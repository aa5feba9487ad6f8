"""Peers' programs, each installed on first use in a folder of its own under .tools/."""

import fcntl
import hashlib
import shutil
import subprocess
import sys

from tests.support.paths import ROOT

TOOLS = ROOT / ".tools"


def python_tool(name, *requirements):
    """The `bin` folder of an environment that has these (pinned) requirements."""

    def install(folder):
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
        pip = [*uv, "pip", "install", "--compile-bytecode", "--python", folder]
        subprocess.run([*pip, *requirements], check=True)

    return installed(name, requirements, install) / "bin"


def node_tool(name, *packages):
    """The `node_modules` folder that has these (pinned) packages."""

    def install(folder):
        npm = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", folder]
        subprocess.run([*npm, *packages], check=True)

    return installed(name, packages, install) / "node_modules"


def installed(name, recipe, install):
    """The folder that `install(folder)` has filled, once for each recipe."""
    folder = TOOLS / f"{name}-{hashlib.sha1(repr(recipe).encode()).hexdigest()[:8]}"
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".whole").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            install(folder)
            (folder / ".whole").touch()
    return folder
