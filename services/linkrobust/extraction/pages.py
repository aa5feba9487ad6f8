"""Reads a stretch of pages. Runs in a child process."""

from typing import Any

import pypdfium2_raw as pdfium

from accessio.services.linkrobust.extraction.annotations import annotated_links, reconcile
from accessio.services.linkrobust.extraction.found import Extraction, Problem
from accessio.services.linkrobust.extraction.page_text import PageText
from accessio.services.linkrobust.extraction.printed import printed_links
from accessio.shared.pdf.reading import check_pdf, opened
from accessio.shared.pdf.scans import is_scanned


def read_pages(path: str, first: int, count: int) -> Extraction:
    """Pages from number `first`. Those that need OCR are named in `ocr_pages`."""
    if first == 1:
        check_pdf(path)
    with opened(path) as document:
        found = Extraction(pages=len(document))
        loaded = _Loaded(document.raw)
        try:
            for number in range(first, min(first + count, found.pages + 1)):
                loaded.close_before(number)
                if page := loaded.page(number):
                    _read_page(document.raw, page, loaded, found)
                else:
                    problem = "The page is damaged and was not read."
                    found.problems.append(Problem(number, "unread_page", problem))
        finally:
            loaded.close_before(found.pages + 2)
    return found


class _Loaded:
    """The page being read, and the next when an address runs on to it."""

    def __init__(self, document: Any) -> None:
        self._document = document
        self._pages: dict[int, PageText] = {}

    def page(self, number: int) -> PageText | None:
        if number not in self._pages and (raw := pdfium.FPDF_LoadPage(self._document, number - 1)):
            self._pages[number] = PageText(raw, number)
        return self._pages.get(number)

    def close_before(self, number: int) -> None:
        for earlier in [known for known in self._pages if known < number]:
            self._pages.pop(earlier).close()


def _read_page(document: Any, page: PageText, loaded: _Loaded, found: Extraction) -> None:
    annotated, problems = annotated_links(document, page)
    printed = list(printed_links(page, lambda current: loaded.page(current.number + 1)))
    links = reconcile(annotated, printed)
    if annotated:
        links.sort(key=lambda link: -link.boxes[0].top)
    found.links += links
    found.problems += problems
    if is_scanned(page.page, page.text):
        found.ocr_pages.append(page.number)
