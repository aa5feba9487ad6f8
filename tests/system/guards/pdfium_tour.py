"""Every use of PDFium, once, for `test_pdfium_memory` to watch."""

import gc
import sys
from pathlib import Path

from accessio.services.ingest.review.pictures import page_as_jpeg
from accessio.services.linkrobust.exports.picture import highlighted
from accessio.services.linkrobust.extraction.ocr import links_in_layer
from accessio.services.linkrobust.extraction.pages import read_pages
from accessio.services.renderer.fingerprint import fingerprint, notes_of
from accessio.services.renderer.first_page import by_pdfium, first_page_text
from accessio.services.renderer.stamped_pdfs import lines_at
from accessio.shared.derivatives.reading import read_file
from accessio.shared.describing.reading import read_front_matter
from accessio.shared.pdf.reading import opened, page_texts
from accessio.shared.pdf.tesseract import OcrSettings, recognise
from accessio.shared.records.captures import PDF


def tour(path):
    found = read_pages(str(path), 1, 10)
    links = found.links
    if path.stem == "scan":
        links = links_in_layer(str(path), 1, recognise(str(path), 0, OcrSettings()))
    fingerprint(path)
    page_texts(path)
    read_file(str(path), PDF)
    read_front_matter(path)
    if path.stem == "links":
        first_page_text(path)
        fingerprint(path, {0: lines_at(path, 0, [0])})
        with opened(path) as document:
            by_pdfium(document[0])
            list(notes_of(document[0]))
        page_as_jpeg(path, 1)
        highlighted(path, 1, [(1, "good", links[0].boxes)])
    gc.collect()  # the wrappers' finalizers free memory too
    print(path.stem, len(links))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        tour(Path(name))
