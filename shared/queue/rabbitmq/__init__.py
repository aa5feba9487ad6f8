"""RabbitMQ spreads the outbox's rows over replicas. The rows, not the broker, are the record."""

from accessio.shared.queue.rabbitmq.connection import Address, BrokerConnection, Event
from accessio.shared.queue.rabbitmq.consumer import BrokerWorker

__all__ = ["Address", "BrokerConnection", "BrokerWorker", "Event"]
