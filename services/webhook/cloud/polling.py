"""Asks the Cloud for jobs whose call never came."""

from sqlalchemy import Connection

from accessio.services.webhook.cloud import allowance
from accessio.services.webhook.cloud.messages import PollCloud
from accessio.services.webhook.settings import WebhookSettings
from accessio.shared.context import Context
from accessio.shared.queue import inspection
from accessio.shared.settings import Settings


async def start_poll(context: Context) -> None:
    settings = context.settings.of(WebhookSettings)
    if settings.cloud_token and settings.cloud_poll_seconds:
        await context.database.write(_start_poll, settings.cloud_poll_seconds)


def _start_poll(tx: Connection, every_seconds: float) -> None:
    if allowance.take_poll(tx, every_seconds):
        inspection.send_unless_queued(tx, PollCloud())


def seconds_between_looks(settings: Settings) -> float:
    return min(settings.of(WebhookSettings).cloud_poll_seconds or 60, 60)
