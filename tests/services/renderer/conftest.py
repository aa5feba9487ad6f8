import pytest

from accessio.shared.context import Context
from accessio.shared.settings import Settings
from tests.support.documents import Renderer


@pytest.fixture(scope="module")
async def renderer(tmp_path_factory, anyio_backend):
    data = str(tmp_path_factory.mktemp("renderer"))
    settings = Settings(data=data, allow_networks="127.0.0.1/32", host_rate=0, host_connections=8)
    async with Context(settings) as context:
        yield Renderer(context)
        assert not list(context.store.spool_folder.iterdir())
