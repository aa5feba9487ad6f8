"""Add, list and change staff accounts."""

import argparse
import sys
from typing import Any

from accessio.cli.session import in_context
from accessio.cli.terminal import note, report_stored
from accessio.services.dashboard.accounts import passwords, users
from accessio.shared.api.tokens import ROLE_SCOPES
from accessio.shared.context import Context


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    add = actions.add_parser("add", aliases=["create"], help="make an account and print its link")
    add.add_argument("username")
    add.add_argument(
        "--role", type=_role, choices=ROLE_SCOPES, help="administrator for the first, then reviewer"
    )
    add.add_argument(
        "--password-stdin", action="store_true", help="read a password, and print no link"
    )
    actions.add_parser("list", help="show names and roles")
    link = actions.add_parser("link", help="print a one-time link for choosing a password")
    link.add_argument("username", nargs="?", help="leave it out to make the first account")
    role = actions.add_parser("role", help="change what an account may do")
    role.add_argument("username")
    role.add_argument("role", type=_role, choices=ROLE_SCOPES)
    actions.add_parser("disable", help="switch an account off").add_argument("username")
    actions.add_parser("enable", help="switch an account on again").add_argument("username")


def _role(word: str) -> str:
    return "administrator" if word.lower() == "admin" else word.lower()


def run(args: argparse.Namespace) -> int:
    return in_context(_act, args)


async def _act(context: Context, args: argparse.Namespace) -> int:
    hashed = None
    if getattr(args, "password_stdin", False):
        # Windows begins a file with a byte order mark, which nobody could type at the log-in.
        hashed = passwords.hash_password(sys.stdin.readline().lstrip("\ufeff").rstrip("\r\n"))
    path = None
    with context.database.writing() as tx:
        if args.action == "list":
            shown = users.list_users(tx)
        elif args.action in ("add", "create"):
            role = args.role or ("reviewer" if users.has_users(tx) else "administrator")
            shown = [users.add_user(tx, args.username, role, hashed)]  # type: ignore[arg-type]
            path = None if hashed else users.make_link(tx, shown[0]["id"])
        elif args.action == "link":
            shown = [users.get_user(tx, args.username)] if args.username else []
            path = users.make_link(tx, shown[0]["id"] if shown else None)
        else:
            disabled = {"disable": True, "enable": False}.get(args.action)
            user_id = users.get_user(tx, args.username)["id"]
            shown = [users.change_user(tx, user_id, getattr(args, "role", None), disabled)]
    if path:
        link = context.settings.public(path) or f"http://127.0.0.1:8000{path}"
        note("Open this link within three days, while `accessio serve` runs. It works once.")
        report_stored(args, {**(shown[0] if shown else {}), "link": link, "path": path}, link)
    else:
        for user in shown:
            report_stored(args, user, user_line(user))
            if user.get("note"):
                note(user["note"])
    return 0


def user_line(user: dict[str, Any]) -> str:
    state = (
        "switched off" if user["disabled"] else "" if user["has_password"] else "no password yet"
    )
    return f"{user['username']:<30}  {user['role']:<13}  {state}".rstrip()
