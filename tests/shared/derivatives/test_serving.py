"""Thumbnails and copies, from the store to staff."""

import io

import pytest
from PIL import Image
from starlette.requests import Request

from accessio.running import drain
from accessio.services.ingest.preservation.takedowns import take_down
from accessio.services.ingest.records import derivatives_api as api
from accessio.shared.derivatives.keeping import COPY, THUMBNAIL, derivative_key, keep
from accessio.shared.derivatives.pictures import draw_thumbnail
from accessio.shared.errors import BadInput, NotFound

REQUEST = Request({"type": "http", "method": "GET", "headers": []})


@pytest.mark.anyio
async def test_derivatives_are_remade_and_go_with_their_original(library, office):
    office.publish("a")
    await library.run()
    context, sha256 = library.context, (await library.record())["sha256"]
    for _ in range(2):
        answer = await api.read_thumbnail(context, None, REQUEST, 1)
        assert Image.open(io.BytesIO(answer.body)).width == 500
        assert await context.store.get(derivative_key(sha256, THUMBNAIL)) == answer.body
        await context.store.delete(derivative_key(sha256, THUMBNAIL))
    with pytest.raises(NotFound, match="no searchable copy"):
        await api.read_copy(context, None, REQUEST, 1, 1)
    await keep(context.store, sha256, {COPY: b"%PDF-"})
    assert [c.kind for c in (await api.list_copies(context, None, 1)).items] == ["searchable copy"]

    await library.write(take_down, [1], "test", "Libel")
    await drain(context, ["ingest"], {"WriteManifest", "PurgeRecord"})
    assert [key async for key in context.store.keys("derivatives")] == []
    await keep(context.store, sha256, {COPY: b"made meanwhile"})
    assert [key async for key in context.store.keys("derivatives")] == []


def test_a_picture_is_drawn_on_white_or_refused(tmp_path):
    Image.new("RGBA", (2000, 1000)).save(path := tmp_path / "a", "PNG")
    drawn = Image.open(io.BytesIO(draw_thumbnail(str(path), "image/png")))
    assert (drawn.size, drawn.getpixel((0, 0))) == ((500, 250), (255, 255, 255))
    with pytest.raises(BadInput, match="damaged picture"):
        draw_thumbnail(str(path), "image/jpeg")
