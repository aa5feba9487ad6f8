"""Put separately running services behind one address, with nginx."""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from accessio.cli.commands.serve import authority
from accessio.server.application import create_app
from accessio.server.gateway import nginx_settings, service_addresses
from accessio.shared.errors import AccessioError
from accessio.shared.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="address to listen on (loopback)")
    parser.add_argument("--port", type=int, default=8000, metavar="N")
    parser.add_argument(
        "--upstream",
        required=True,
        action="append",
        metavar="[SERVICE=]HOST:PORT",
        help="where a service is, or all the rest, as in {service}:8000; repeat it",
    )
    parser.add_argument("--resolver", metavar="ADDRESS", help="DNS server, if addresses change")


def run(args: argparse.Namespace) -> int:
    addresses = service_addresses(args.upstream)
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if nginx is None:
        raise AccessioError("The gateway needs nginx, which is not installed")
    folder = Path(tempfile.mkdtemp(prefix="accessio-gateway-"))
    _remove_at_exit(folder)
    folder.chmod(0o755)  # Under root, nginx's workers are another user.
    # A service describes only its own routes.
    (folder / "openapi.json").write_text(json.dumps(create_app(Settings()).openapi()))
    settings = folder / "nginx.conf"
    listen = authority(args.host, args.port)
    settings.write_text(nginx_settings(folder, listen, addresses, args.resolver))
    os.execv(nginx, [nginx, "-e", "stderr", "-c", str(settings)])


def _remove_at_exit(folder: Path) -> None:
    """This process becomes nginx, so a shell waits for the end of a pipe that nginx inherits."""
    ended, held = os.pipe()
    command = ["sh", "-c", 'trap "" HUP INT QUIT TERM; read _; rm -rf "$0"', str(folder)]
    os.posix_spawn("/bin/sh", command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, ended, 0)])
    os.set_inheritable(held, True)
