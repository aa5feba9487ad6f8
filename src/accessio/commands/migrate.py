"""Copy the embedded installation to ACCESSIO_DATABASE_URL and ACCESSIO_STORE_URL, verified."""

import argparse

from accessio.shared.errors import BadInput
from accessio.terminal import progress, report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--schema-only", action="store_true", help="copy nothing; create or upgrade the tables"
    )


def run(args: argparse.Namespace) -> int:
    import asyncio

    from accessio.moving import move
    from accessio.shared import schema
    from accessio.shared.database import Database
    from accessio.shared.settings import Settings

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
