"""What a new installation says when it starts."""

import logging
import sys
from contextlib import closing

from accessio.services.dashboard.accounts import users
from accessio.shared.db.database import Database
from accessio.shared.settings import Settings


def offer_first_account(settings: Settings, origin: str) -> None:
    with closing(Database(settings)) as database, database.writing() as tx:
        if users.has_users(tx):
            return
        if settings.broker_url:
            # A cluster's output is gathered into logs that many can read.
            logging.getLogger(__name__).warning("To make the first account: accessio user link")
            return
        path = users.make_link(tx, None)
    link = settings.public(path) or origin + path
    print(f"To make the first account, open this one-time link: {link}", file=sys.stderr)
