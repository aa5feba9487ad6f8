"""Serves thumbnails and copies. They show a file's content, so the caller first makes sure
that the asker may see the file itself."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from fastapi import Request, Response

from accessio.shared.api.web import not_modified, stored_file
from accessio.shared.context import Context
from accessio.shared.derivatives import backlog
from accessio.shared.derivatives.backlog import CopyStatus
from accessio.shared.derivatives.drawable import can_be_drawn
from accessio.shared.derivatives.keeping import COPY, THUMBNAIL, derivative_key, keep, kept
from accessio.shared.derivatives.pictures import draw_thumbnail
from accessio.shared.errors import BadInput, NotFound
from accessio.shared.processes.pool import ChildFailed
from accessio.shared.records.captures import PDF
from accessio.shared.records.files import File
from accessio.shared.storage.documents import DamagedFile, sound_file

DRAWING_SECONDS = 30


class Copy(StrEnum):
    """A PDF that is offered beside its original. The value is its name for readers."""

    SEARCHABLE = "searchable copy"  # of a scan
    READING = "reading copy"  # of a Word file


async def copies_of(context: Context, files: Sequence[File]) -> dict[int, Copy]:
    """Those that are ready, by the number of their original. A lost one is asked for again."""
    ready = {}
    for file in files:
        if await context.store.size(derivative_key(file.sha256, COPY)) is not None:
            ready[file.number] = Copy.SEARCHABLE if file.media_type == PDF else Copy.READING
        elif await context.database.read(backlog.status_of, file.sha256) is CopyStatus.MADE:
            await context.database.write(backlog.ask_again, file.sha256)
    return ready


async def served_thumbnail(
    request: Request, context: Context, files: Sequence[File], headers: Mapping[str, str]
) -> Response:
    """A JPEG of the first of a version's files that can be drawn. It is made if it is missing."""
    for file in files:
        if picture := await _thumbnail(context, file):
            sent = {**headers, "ETag": f'"{file.sha256}-thumbnail"'}
            return not_modified(request, sent) or Response(
                picture, headers=sent, media_type="image/jpeg"
            )
    raise NotFound("This record has no thumbnail")


async def served_copy(
    request: Request, context: Context, file: File, filename: str, headers: Mapping[str, str]
) -> Response:
    """`filename` is the record's."""
    if not (copy := (await copies_of(context, [file])).get(file.number)):
        raise NotFound("This file has no searchable copy or reading copy")
    name = f"{file.named_after(filename).rpartition('.')[0]}_{copy.name.lower()}.pdf"
    key = derivative_key(file.sha256, COPY)
    # One that is made again has other bytes, so the original's tag is not its own.
    sent = {field: value for field, value in headers.items() if field != "ETag"}
    return await stored_file(request, context.store, key, PDF, filename=name, headers=sent)


async def _thumbnail(context: Context, file: File) -> bytes | None:
    if picture := await kept(context.store, file.sha256, THUMBNAIL):
        return picture
    drawn, media_type = context.store.local(derivative_key(file.sha256, COPY)), PDF
    if can_be_drawn(file):
        drawn, media_type = sound_file(context, file.sha256), file.media_type
    try:
        async with drawn as path:
            picture = await context.pool.call(
                draw_thumbnail, str(path), media_type, seconds=DRAWING_SECONDS
            )
    except (NotFound, BadInput, ChildFailed, DamagedFile):
        return None
    await keep(context.store, file.sha256, {THUMBNAIL: picture})
    return picture
