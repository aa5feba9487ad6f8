"""Read back every stored file, and name those that are damaged or missing."""

import argparse
import asyncio
from pathlib import Path

from accessio.cli.session import in_context, require_installation
from accessio.cli.terminal import note, progress, report
from accessio.preservation import backups, verifying
from accessio.preservation.verifying import Audit
from accessio.running import drain
from accessio.shared.context import Context


def add_arguments(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--repair",
        metavar="BACKUP",
        nargs="?",
        const="",
        help="replace them from a backup; without one, only manifests and dumps",
    )
    either.add_argument("--backup", metavar="DIR", type=Path, help="check a backup instead")


def run(args: argparse.Namespace) -> int:
    if args.backup:
        return asyncio.run(_verify_backup(args))
    require_installation()
    return in_context(_verify, args, store_may_lag=True)


async def _verify(context: Context, args: argparse.Namespace) -> int:
    if folder := Path(args.repair) if args.repair else None:
        backups.read_label(folder)
    with progress("files") as bar:
        done = await verifying.audit(context, bar.update)
    if args.repair is not None:
        await backups.repair(context, done, folder)
    unsound = verifying.database_faults(context)
    status = report_audit(args, done, "Checked")
    for fault in unsound:
        note(f"accessio: the database is damaged: {fault}. Restore or rebuild it.")
    if status and args.repair is None:
        note("Mend them with `accessio verify --repair BACKUP`.")
    if is_behind := await context.installation.refusal():
        note(f"accessio: {is_behind}")
    await done.keep(context)
    await drain(context, ["ingest"], {"SetAlert", "SendNotice"})
    return 1 if unsound or is_behind else status


async def _verify_backup(args: argparse.Namespace) -> int:
    async with backups.opened(args.backup) as backup:
        with progress("files") as bar:
            return report_audit(args, await verifying.audit(backup, bar.update), "Checked")


def report_audit(args: argparse.Namespace, done: Audit, verb: str, **more: object) -> int:
    """A line for each fault, then the totals. Returns the exit status."""
    for findings, repaired in ((done.repaired, True), (done.faults, False)):
        for found in findings:
            fault = {"key": found.file.key, "problem": found.problem, "subject": found.file.subject}
            report(args, fault | {"repaired": repaired}, f"{'Repaired: ' * repaired}{found}")
    files, size, faults = done.end.files, done.end.bytes, len(done.faults)
    totals = {"files": files, "bytes": size, "faults": faults, "repaired": len(done.repaired)}
    verdict = f"{faults:,} damaged or missing" if faults else "all are sound"
    report(args, totals | more, f"{verb} {files:,} files ({size / 1e6:,.1f} MB): {verdict}.")
    return 1 if faults else 0
