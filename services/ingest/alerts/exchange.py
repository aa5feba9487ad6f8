"""Publishes events on RabbitMQ's topic exchange, with the bodies that webhooks get."""

from accessio.services.ingest.alerts.webhooks import body_of
from accessio.shared.context import Context
from accessio.shared.queue.messages.alerts import PublishEvents


async def publish_events(context: Context, batch: list[PublishEvents]) -> None:
    if not (url := context.settings.broker_url):  # as after a restore into one process
        return
    from accessio.shared.queue import rabbitmq

    events = [
        rabbitmq.Event(f"{message.id}_{number}", kind, body_of(kind, message.at, data))
        for message in batch
        for number, (kind, data) in enumerate(message.events)
    ]
    async with rabbitmq.BrokerConnection(rabbitmq.Address.parse(url)) as connection:
        await connection.publish_events(events)
