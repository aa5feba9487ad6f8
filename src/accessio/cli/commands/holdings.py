"""Import what the library already holds, so that runs pass over it."""

import argparse
from pathlib import Path

from accessio.cli.session import in_context
from accessio.cli.terminal import note, report
from accessio.services.ingest.holdings.list_files import LARGEST_LIST, read_holdings
from accessio.services.ingest.holdings.matching import add_holdings, clear_holdings
from accessio.shared.context import Context
from accessio.shared.errors import BadInput
from accessio.shared.processes.batching import each_at_once
from accessio.shared.records.holdings import is_address
from accessio.shared.storage.checksums import sha256_of
from accessio.shared.storage.store import store_at
from accessio.shared.text.decoding import read_bytes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    adding = actions.add_parser("import", aliases=["add"], help="add file names or addresses")
    adding.add_argument(
        "list", metavar="LIST", help="a text, CSV or XLSX file, a folder, or s3://BUCKET/PREFIX"
    )
    adding.set_defaults(act=_import)
    clearing = actions.add_parser("clear", help="forget an import")
    clearing.set_defaults(act=_clear)
    for action in (adding, clearing):
        action.add_argument("--source", metavar="ID", help="for this source only")


def run(args: argparse.Namespace) -> int:
    return in_context(args.act, args)


async def _import(context: Context, args: argparse.Namespace) -> int:
    sha256s = await _files_in(args.list)
    values = list(sha256s) or read_holdings(read_bytes(Path(args.list), LARGEST_LIST), args.list)
    added = await context.database.write(add_holdings, values, args.source, sha256s)
    if not (args.source or sha256s or all(map(is_address, values))):
        note("A file name alone only flags a record. Give --source, or the folder of the files.")
    report(args, {"read": len(values), "added": added}, f"Read {len(values)}; {added} are new.")
    return 0


async def _clear(context: Context, args: argparse.Namespace) -> int:
    count = await context.database.write(clear_holdings, args.source)
    report(args, {"removed": count}, f"Removed {count}.")
    return 0


async def _files_in(named: str) -> dict[str, str]:
    """The SHA-256 of each PDF in a folder or bucket, by its path. Nothing for a list."""
    if named.startswith("s3://"):
        bucket = store_at(named)
        keys = [key async for key in bucket.keys("") if key.lower().endswith(".pdf")]
        digests = await each_at_once(bucket.sha256, keys)
        found = {key: sha256 for key, sha256 in zip(keys, digests, strict=True) if sha256}
    elif (folder := Path(named)).is_dir():
        pdfs = (path for path in folder.rglob("*.[pP][dD][fF]") if path.is_file())
        found = {path.relative_to(folder).as_posix(): sha256_of(path) for path in pdfs}
    else:
        return {}
    if not found:
        raise BadInput("There is no PDF in that folder")
    return found
