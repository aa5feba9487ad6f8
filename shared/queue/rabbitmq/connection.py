"""One connection to RabbitMQ, as coroutines. Once lost it stays lost: make another."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from urllib.parse import parse_qsl, urlencode, urlsplit

import pika
from pika.adapters.asyncio_connection import AsyncioConnection

from accessio.shared.errors import AccessioError, BadInput, Unavailable

ANSWER_SECONDS = 30
_PERSISTENT = pika.BasicProperties(delivery_mode=pika.DeliveryMode.Persistent)
_REFUSED = "it refused a message"

_Sent = tuple[str, bytes, pika.BasicProperties]  # with its routing key first


class Event(NamedTuple):
    id: str
    type: str
    json: bytes

    def as_sent(self) -> _Sent:
        properties = pika.BasicProperties(
            content_type="application/json",
            delivery_mode=pika.DeliveryMode.Persistent,
            message_id=self.id,
            type=self.type,
        )
        return self.type, self.json, properties


@dataclass(frozen=True, repr=False)
class Address:
    parameters: pika.URLParameters
    queue_prefix: str

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            parts = urlsplit(url)
            options = {"blocked_connection_timeout": "60", **dict(parse_qsl(parts.query))}
            prefix = options.pop("queue_prefix", "accessio")
            return cls(
                pika.URLParameters(parts._replace(query=urlencode(options)).geturl()), prefix
            )
        except ValueError:
            # The cause may quote part of the password.
            raise BadInput("Write ACCESSIO_BROKER_URL as amqp://USER:PASSWORD@HOST/VHOST") from None

    def queue(self, kind: str) -> str:
        return f"{self.queue_prefix}.{kind}"

    @property
    def exchange(self) -> str:
        return f"{self.queue_prefix}.events"


class BrokerConnection:
    """Every method raises `Unavailable` once the connection, a channel or a consumer is gone."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self._lost: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._declared: set[str] = set()
        self._published = 0
        self._unconfirmed: set[int] = set()
        self._confirmed: Callable[[None], None] = lambda _: None
        self._publishing = asyncio.Lock()

    async def __aenter__(self) -> Self:
        def connect(opened: Callable[[Any], None]) -> None:
            self._connection = AsyncioConnection(
                self._address.parameters, opened, self._lose, self._lose
            )

        try:
            await self._answer(connect)
            self._channel = await self._open_channel()
            await self._answer(lambda done: self._channel.confirm_delivery(self._confirm, done))
            await self._declare("dead", {})
            # At once, so that other systems can bind before the first event.
            await self._answer(
                lambda done: self._channel.exchange_declare(
                    self._address.exchange, "topic", durable=True, callback=done
                )
            )
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        if not (self._connection.is_closed or self._connection.is_closing):
            self._connection.close()
            await asyncio.wait([self._lost], timeout=1)

    async def until_lost(self) -> None:
        raise _outage(await asyncio.shield(self._lost))

    async def waiting(self, kind: str) -> int:
        """Declare the kind's queue. Returns how many messages no consumer has been given."""
        dead_letters = {
            "x-dead-letter-exchange": "",
            "x-dead-letter-routing-key": self._address.queue("dead"),
            "x-dead-letter-strategy": "at-least-once",
            "x-overflow": "reject-publish",
            # Rows count their own attempts. RabbitMQ 4 would give up after 20 deliveries.
            "x-delivery-limit": 1_000_000,
        }
        return await self._declare(kind, dead_letters)

    async def publish(self, kind: str, bodies: Sequence[bytes]) -> None:
        """Returns when the broker has confirmed them all."""
        if kind not in self._declared:
            await self.waiting(kind)
        await self._publish("", [(self._address.queue(kind), body, _PERSISTENT) for body in bodies])

    async def publish_events(self, events: Sequence[Event]) -> None:
        """For whichever queues other systems have bound, by the type of each."""
        try:
            await self._publish(self._address.exchange, [event.as_sent() for event in events])
        except Unavailable:
            if self._lost.result() != _REFUSED:
                raise
            # No outage: the other queues have them, and waiting would repeat them there for ever.
            raise AccessioError(
                f"RabbitMQ refused an event. A queue bound to {self._address.exchange} may be full."
            ) from None

    async def _publish(self, exchange: str, messages: Sequence[_Sent]) -> None:
        def send(confirmed: Callable[[None], None]) -> None:
            self._confirmed = confirmed
            for message in messages:
                self._channel.basic_publish(exchange, *message)
                self._published += 1
                self._unconfirmed.add(self._published)

        async with self._publishing:
            await self._answer(send)

    async def consume(self, kind: str, prefetch: int, deliver: Callable[[int, bytes], None]) -> Any:
        """Calls `deliver(tag, body)`. Returns the channel on which to acknowledge each tag."""
        await self.waiting(kind)
        channel = await self._open_channel()
        channel.add_on_cancel_callback(lambda _: self._lose(None, "it cancelled a consumer"))
        await self._answer(lambda done: channel.basic_qos(prefetch_count=prefetch, callback=done))
        channel.basic_consume(
            self._address.queue(kind), lambda _, how, __, body: deliver(how.delivery_tag, body)
        )
        return channel

    async def _declare(self, kind: str, arguments: dict[str, Any]) -> int:
        queue, arguments = self._address.queue(kind), {"x-queue-type": "quorum", **arguments}
        declared = await self._answer(
            lambda done: self._channel.queue_declare(
                queue, durable=True, arguments=arguments, callback=done
            )
        )
        self._declared.add(kind)
        return int(declared.method.message_count)

    async def _open_channel(self) -> Any:
        channel = await self._answer(lambda done: self._connection.channel(on_open_callback=done))
        channel.add_on_close_callback(self._lose)
        return channel

    async def _answer(self, ask: Callable[[Callable[[Any], None]], object]) -> Any:
        answer = asyncio.get_running_loop().create_future()
        if not self._lost.done():
            try:
                ask(lambda value: None if answer.done() else answer.set_result(value))
            except pika.exceptions.AMQPError as error:
                self._lose(None, error)
            await asyncio.wait(
                [answer, self._lost], timeout=ANSWER_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
        if answer.done():
            return answer.result()
        self._lose(None, "it does not answer")
        raise _outage(self._lost.result())

    def _confirm(self, frame: Any) -> None:
        last = frame.method.delivery_tag
        if isinstance(frame.method, pika.spec.Basic.Nack):
            return self._lose(None, _REFUSED)
        if frame.method.multiple:
            self._unconfirmed = {tag for tag in self._unconfirmed if tag > last}
        self._unconfirmed.discard(last)
        return None if self._unconfirmed else self._confirmed(None)

    def _lose(self, _: object, cause: object) -> None:
        if not self._lost.done():
            self._lost.set_result(cause if isinstance(cause, str) else repr(cause)[:300])


def _outage(cause: str) -> Unavailable:
    return Unavailable(f"RabbitMQ cannot be used: {cause}")
