"""RabbitMQ spreads the outbox's rows over replicas. The rows, not the broker, are the record."""

from accessio.shared.queue.rabbitmq.consumer import BrokerWorker

__all__ = ["BrokerWorker"]
