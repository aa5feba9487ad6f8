"""Work on PDFs, done in child processes, with failures that name the document."""

from collections.abc import Awaitable, Iterable, Sequence
from pathlib import Path
from typing import Any

from accessio.services.renderer import fingerprint as fingerprints
from accessio.services.renderer import first_page, stamped_pdfs
from accessio.services.renderer.finding import CaptureFailed
from accessio.shared.pdf import reading
from accessio.shared.pdf.signature import BadPdf
from accessio.shared.processes.pool import ChildFailed, ProcessPool

CHECK_SECONDS = 60
WHOLE_DOCUMENT_SECONDS = 600


async def check(
    pool: ProcessPool, path: Path, name: str, known: Iterable[str] = ()
) -> tuple[str, int]:
    """The SHA-256 and the number of pages. A file whose digest is `known` is not opened."""
    checking = pool.call_brief(reading.identify, str(path), list(known), seconds=CHECK_SECONDS)
    sha256, pages = await _naming(name, checking)
    return sha256, pages


async def fingerprint(pool: ProcessPool, path: Path, name: str) -> str:
    return str(
        await _naming(
            name, pool.call(fingerprints.fingerprint, str(path), seconds=WHOLE_DOCUMENT_SECONDS)
        )
    )


async def difference(
    pool: ProcessPool, held: Path, new: Path, fetched_at: float, twin: Path | None = None
) -> stamped_pdfs.Difference:
    """In doubt it is one of content, which a reviewer will see."""
    try:
        return await pool.call(
            stamped_pdfs.difference, held, new, fetched_at, twin, seconds=WHOLE_DOCUMENT_SECONDS
        )
    except (BadPdf, ChildFailed):
        return stamped_pdfs.Difference.CONTENT


async def first_page_text(pool: ProcessPool, path: Path) -> str:
    """Empty where it cannot be read: the record is then flagged, but keeps its document."""
    try:
        return await pool.call(first_page.first_page_text, str(path))
    except (BadPdf, ChildFailed):
        return ""


async def merge(
    pool: ProcessPool, parts: Sequence[tuple[str, Path]], title: str, target: Path
) -> None:
    from accessio.services.renderer import merging  # noqa: PLC0415 (only it needs pikepdf)

    merged = pool.call(merging.merge, parts, title, target, seconds=WHOLE_DOCUMENT_SECONDS)
    await _naming(f"“{title}”", merged)


async def _naming(name: str, job: Awaitable[Any]) -> Any:
    try:
        return await job
    except BadPdf as error:
        raise CaptureFailed(f"{name} {error}.") from None
    except ChildFailed as error:
        raise CaptureFailed(f"{name} could not be read: it {error}.") from None
