"""A stored file's text. It is read once, and each scanned page recognised once, whoever asks."""

import asyncio
import zlib
from pathlib import Path
from weakref import WeakValueDictionary

import msgspec

from accessio.shared.context import Context
from accessio.shared.derivatives import backlog
from accessio.shared.derivatives.backlog import CopyStatus
from accessio.shared.derivatives.converting import WORD_FILES
from accessio.shared.derivatives.keeping import COPY, TEXT, derivative_key, keep, kept
from accessio.shared.derivatives.reading import Text, read_file
from accessio.shared.pdf.tesseract import PAGE_SECONDS, Layer, OcrSettings, recognise
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.records.captures import PDF
from accessio.shared.storage.documents import sound_file

READING_SECONDS = 120

_recognising: WeakValueDictionary[tuple[int, str], asyncio.Lock] = WeakValueDictionary()


async def text_of(context: Context, pool: ProcessPool, sha256: str, media_type: str) -> Text:
    """With what has been recognised so far. The rest, and a missing copy, are asked for."""
    text = await typed_text(context, pool, sha256, media_type)
    if not (text.unread or media_type in WORD_FILES):
        return text
    database, status = context.database, await context.database.read(backlog.status_of, sha256)
    whole = await _kept_text(context, sha256, recognised_name(context, TEXT))
    if status is None:
        await database.write(backlog.add, sha256, media_type, is_scan(text, media_type))
    elif status in (CopyStatus.MADE, CopyStatus.NEEDLESS):
        has_copy = await context.store.size(derivative_key(sha256, COPY)) is not None
        if whole is None or (status is CopyStatus.MADE and not has_copy):
            await database.write(backlog.ask_again, sha256)
    return whole or text


async def typed_text(context: Context, pool: ProcessPool, sha256: str, media_type: str) -> Text:
    """What the file itself holds as text. The same reading draws its thumbnail."""
    if text := await _kept_text(context, sha256, TEXT):
        return text
    async with sound_file(context, sha256) as path:
        made = await pool.call(read_file, str(path), media_type, seconds=READING_SECONDS)
    await keep(context.store, sha256, made)
    return Text.unpacked(made[TEXT])


def is_scan(text: Text, media_type: str) -> bool:
    """A report with a picture for its cover is none."""
    return media_type == PDF and 2 * len(text.unread) >= len(text.pages)


async def layer_of(
    context: Context, pool: ProcessPool, sha256: str, path: Path, index: int
) -> Layer:
    """The words of one scanned page. Errors read on from "Tesseract"."""
    name = recognised_name(context, f"page-{index + 1}")
    async with _recognising.setdefault((id(context), derivative_key(sha256, name)), asyncio.Lock()):
        if data := await kept(context.store, sha256, name):
            try:
                return msgspec.msgpack.decode(zlib.decompress(data), type=Layer)
            except (zlib.error, msgspec.DecodeError):
                await context.store.delete(derivative_key(sha256, name))
        settings = context.settings.of(OcrSettings)
        layer = await pool.call(recognise, str(path), index, settings, seconds=PAGE_SECONDS)
        await keep(context.store, sha256, {name: zlib.compress(msgspec.msgpack.encode(layer))})
        return layer


def recognised_name(context: Context, name: str) -> str:
    """Other languages give other words."""
    return f"{context.settings.of(OcrSettings).ocr_languages.replace('/', '-')}.{name}"


async def _kept_text(context: Context, sha256: str, name: str) -> Text | None:
    if (data := await kept(context.store, sha256, name)) is None:
        return None
    try:
        return Text.unpacked(data)
    except (OSError, EOFError, zlib.error, msgspec.DecodeError):
        await context.store.delete(derivative_key(sha256, name))
        return None
