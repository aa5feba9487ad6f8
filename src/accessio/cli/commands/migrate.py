"""Copy the embedded installation to ACCESSIO_DATABASE_URL and ACCESSIO_STORE_URL, verified."""

import argparse
import asyncio

from accessio.cli.terminal import progress, report
from accessio.preservation.moving import move
from accessio.shared.db import schema
from accessio.shared.db.database import Database
from accessio.shared.errors import BadInput
from accessio.shared.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--schema-only", action="store_true", help="copy nothing; create or upgrade the tables"
    )


def run(args: argparse.Namespace) -> int:
    settings = Settings.load()
    if args.schema_only:
        Database(settings).close()
        report(args, {"schema": schema.HEAD}, f"The database has format {schema.HEAD}.")
        return 0
    if not (settings.data_folder / "accessio.db").is_file():
        raise BadInput(f"{settings.data_folder} holds no installation. Name its folder by --data.")
    if not (settings.database_url or settings.store_url):
        raise BadInput("Set ACCESSIO_DATABASE_URL, ACCESSIO_STORE_URL or both to the new places")
    if not (settings.database_url or "postgres").startswith("postgres"):
        raise BadInput("ACCESSIO_DATABASE_URL must begin with postgresql://")
    with progress("files") as bar:
        files, rows = asyncio.run(move(settings, bar.update))
    done = (
        f"Copied and verified {files:,} files and {rows:,} rows. Keep these settings from now on."
    )
    report(args, {"files": files, "rows": rows}, done)
    return 0
