"""The job queue: an outbox table, its workers, and RabbitMQ to wake them."""
