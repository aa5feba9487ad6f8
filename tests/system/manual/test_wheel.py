"""A wheel holds all that the checkout does, and works away from it."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.support import installation as installations
from tests.support.paths import ROOT
from tests.support.staff import add_account

FOLDERS = {"src/accessio": "", "services": "services", "shared": "shared", "docs": "docs"}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, since a build leaves files behind."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout):
    build = [Path(sys.executable).with_name("uv"), "build", "-q", "--wheel", "-p", sys.executable]
    subprocess.run(build, cwd=checkout, check=True)
    return next(checkout.glob("dist/*.whl"))


def test_every_file_is_packaged(checkout, wheel):
    wanted = {
        Path("accessio", place, path.relative_to(checkout / folder))
        for folder, place in FOLDERS.items()
        for path in (checkout / folder).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {Path(name) for name in archive.namelist() if ".dist-info/" not in name} == wanted


def test_the_image_is_given_every_packaged_folder():
    admitted = (ROOT / ".dockerignore").read_text().split()
    assert {f"!{Path(folder).parts[0]}" for folder in FOLDERS} <= set(admitted)


def test_the_demo_and_dashboard_work_from_the_wheel(wheel, installation, tmp_path, monkeypatch):
    home = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    install = [Path(sys.executable).with_name("uv"), "pip", "install", "-q", "--no-deps"]
    subprocess.run([*install, "-p", home, wheel], check=True)
    # Lends the dependencies. The hook that leads to the checkout is not run from a lent folder.
    (next(home.glob("lib/*/site-packages")) / "lent.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.setattr(installations, "ACCESSIO", str(home / "bin/accessio"))

    installation.run("demo")
    assert list(installation.folder.glob("data/export/**/*.pdf"))
    with installation.serve() as client:
        client.cookies["accessio_session"] = add_account(client, "head", "administrator")
        for path in ("/review", "/sources", "/help/guide.html", "/help/images/queue.png"):
            assert client.get(path).status_code == 200, path
