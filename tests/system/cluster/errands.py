"""A service whose messages say what their handler does. As a program, it is one worker."""

import asyncio
import os
import signal

import sqlalchemy as sa

from accessio.shared.context import Context
from accessio.shared.queue import outbox
from accessio.shared.queue.messages import Message
from accessio.shared.queue.rabbitmq import BrokerWorker
from accessio.shared.queue.table import messages
from accessio.shared.queue.worker import Worker
from accessio.shared.service import Handler
from accessio.shared.settings import Settings

# No unique key, so that a message handled twice shows.
done = sa.Table("errands_done", sa.MetaData(), sa.Column("name", sa.Text))


class Errand(Message, kw_only=True):
    name: str
    street: str = ""

    @property
    def lane(self):
        return self.street


async def note(context, batch):
    return lambda tx: tx.execute(done.insert(), [{"name": errand.name} for errand in batch])


def send(database, errands, **options):
    with database.writing() as tx:
        done.create(tx, checkfirst=True)
        outbox.send(tx, errands, **options)


def finished(database):
    with database.reading() as connection:
        return sorted(connection.scalars(sa.select(done.c.name)))


def rows(database):
    with database.reading() as connection:
        return connection.execute(messages.select().order_by(messages.c.id)).all()


def worker(context, handle=note, **options):
    kind = BrokerWorker if context.settings.broker_url else Worker
    return kind(context, [Handler(Errand, handle, **options)])


async def _crash_on_poison(context, batch):
    if any(errand.name == "poison" for errand in batch):
        print(f"crash among {len(batch)}", flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
    return await note(context, batch)


async def _work():
    context = Context(Settings.load())
    async with context, worker(context, _crash_on_poison, batch=10, concurrency=2):
        while any(row.due_at for row in rows(context.database)):
            await asyncio.sleep(0.05)


if __name__ == "__main__":
    asyncio.run(_work())
