"""Looks names up again when their answers are old."""

import time

from accessio.services.ingest.authorities import answers
from accessio.shared.context import Context


async def renew_lookups(context: Context) -> None:
    if await context.database.read(answers.has_due, time.time()):
        await context.database.write(answers.renew_due, time.time())
