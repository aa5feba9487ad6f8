"""Restore a backup into an empty installation, embedded or cluster, and verify it."""

import argparse
from pathlib import Path

from accessio.cli.commands.rebuild import report_rebuild
from accessio.cli.commands.token import token_line
from accessio.cli.commands.user import user_line
from accessio.cli.commands.verify import report_audit
from accessio.cli.session import in_context
from accessio.cli.terminal import note, progress
from accessio.preservation.backups import read_label, restore
from accessio.services.dashboard.accounts.users import list_users
from accessio.shared.api.tokens import list_tokens
from accessio.shared.context import Context
from accessio.shared.text.w3c_time import write_time


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made by `accessio backup`")


def run(args: argparse.Namespace) -> int:
    read_label(args.folder)
    return in_context(_restore, args, recovering=True)


async def _restore(context: Context, args: argparse.Namespace) -> int:
    with progress("files") as bar:
        rows, rebuilt, done = await restore(context, args.folder, bar.update)
    if rebuilt.records:
        note(f"{rebuilt.records:,} records were newer in the store, and are as it has them.")
    if rebuilt.is_store_lost:
        note(
            f"All is as it was at {write_time(read_label(args.folder).made_at)}. Make any later "
            "restrictions, withdrawals and takedowns again before you serve the public."
        )
    status = report_rebuild(rebuilt)
    revived = await _report_access(context)
    verb = f"Restored {rows:,} rows and"
    return (
        report_audit(args, done, verb, rows=rows, newer_records=rebuilt.records, **revived)
        or status
    )


async def _report_access(context: Context) -> dict[str, object]:
    """Whoever has lost their access since the backup has it again."""
    accounts = [user for user in await context.database.read(list_users) if not user["disabled"]]
    tokens = [token for token in await context.database.read(list_tokens) if not token["suspended"]]
    if accounts:
        note("These accounts work as they did at the backup, with the passwords of that time:")
        note("\n".join(f"      {user_line(user)}" for user in accounts))
    if tokens:
        note("These API tokens work again. Revoke any that were revoked since the backup:")
        note("\n".join(map(token_line, tokens)))
    return {"accounts": [u["username"] for u in accounts], "tokens": [t["name"] for t in tokens]}
