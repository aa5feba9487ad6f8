"""Describes a scan by the words that are recognised on its first pages."""

import shutil
import tempfile
from collections.abc import Awaitable, Callable
from itertools import islice
from pathlib import Path

from accessio.shared.describing.proposal import Proposal, describe_pdf
from accessio.shared.pdf.layering import write_searchable_copy
from accessio.shared.pdf.reading import each_page, opened, page_text
from accessio.shared.pdf.scans import is_scanned
from accessio.shared.pdf.tesseract import Layer, OcrSettings
from accessio.shared.processes.pool import ProcessPool

PAGES = 2


async def describe_scan(
    pool: ProcessPool,
    path: Path,
    settings: OcrSettings,
    layer_of: Callable[[int], Awaitable[Layer]],
) -> Proposal | None:
    """None if it is no scan, or Tesseract is not installed. `layer_of` takes a page's index."""
    if not (shutil.which(settings.tesseract) and (scanned := await pool.call(_scanned, path))):
        return None
    layers = {index: await layer_of(index) for index in scanned}
    return await pool.call(_described, path, layers)


def _scanned(path: Path) -> list[int]:
    with opened(path) as document:
        first = enumerate(islice(each_page(document), PAGES))
        return [index for index, page in first if is_scanned(page.raw, page_text(page))]


def _described(path: Path, layers: dict[int, Layer]) -> Proposal:
    with tempfile.NamedTemporaryFile(prefix="accessio-scan-") as copy:
        write_searchable_copy(str(path), layers, copy.name)
        return describe_pdf(copy.name)
