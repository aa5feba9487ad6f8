"""Fixtures for the real servers. Each starts when first needed and serves the whole test process.

A test that takes `postgres`, `rabbitmq` or `s3` to stop it must start it again.
"""

import pytest

from tests.support import servers
from tests.support.needs import unavailable


def _running(kind):
    try:
        server = kind()
    except servers.MissingServer as missing:
        unavailable(str(missing))
    with server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    yield from _running(servers.Postgres)


@pytest.fixture(scope="session")
def rabbitmq():
    yield from _running(servers.RabbitMQ)


@pytest.fixture(scope="session")
def s3():
    yield from _running(servers.S3)


@pytest.fixture
def postgres_url(postgres):
    return postgres.fresh_url()


@pytest.fixture
def broker_url(rabbitmq):
    return rabbitmq.fresh_url()


@pytest.fixture
def s3_url(s3):
    return s3.fresh_url()
