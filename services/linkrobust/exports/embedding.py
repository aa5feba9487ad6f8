"""A copy of a PDF with its Robust Links in it. Runs in a child process."""

from collections import defaultdict
from pathlib import Path

import pikepdf
from pikepdf import Array, Dictionary, Name

from accessio.services.linkrobust.exports.appendix import add_appendix
from accessio.services.linkrobust.exports.drawing import link_annotation, marker
from accessio.services.linkrobust.exports.marks import Mark
from accessio.services.linkrobust.extraction.found import Bands, Box
from accessio.shared.pdf.signature import BadPdf
from accessio.shared.pdf.signatures import remove_signatures

LARGEST_REPACKED = 50 << 20


def embed(original: Path, copy: Path, title: str, marks: list[Mark], notes: list[str]) -> None:
    # Packing streams again mends the unfinished ones that some producers write, but takes time.
    repack = original.stat().st_size < LARGEST_REPACKED
    try:
        with pikepdf.open(original) as pdf:
            _mark_pages(pdf, marks)
            add_appendix(pdf, title, marks, notes)
            _drop_claims(pdf)
            # The publisher's restrictions stay as they are.
            pdf.save(copy, encryption=pdf.is_encrypted, recompress_flate=repack)
    except pikepdf.PasswordError:
        raise BadPdf("needs a password to be copied") from None
    except pikepdf.PdfError as error:
        cause = str(error).replace(str(original), "").lstrip(": ")
        raise BadPdf(f"is too damaged to be copied ({cause[:200]})") from None


def _mark_pages(pdf: pikepdf.Pdf, marks: list[Mark]) -> None:
    by_page: defaultdict[int, list[tuple[Mark, Box, bool]]] = defaultdict(list)
    for mark in marks:
        for boxes in mark.places:
            for box in boxes:
                by_page[box.page].append((mark, box, box is boxes[-1]))
    for number, page in enumerate(pdf.pages, 1):
        if number in by_page:
            _mark_page(pdf, page, by_page[number])


def _mark_page(pdf: pikepdf.Pdf, page: pikepdf.Page, lines: list[tuple[Mark, Box, bool]]) -> None:
    held = page.obj.get("/Annots")
    annotations = [a for a in held if isinstance(a, Dictionary)] if isinstance(held, Array) else []
    own = Bands(
        (area, index)
        for index, a in enumerate(annotations)
        if (area := _web_link(a, lines[0][1].page))
    )
    superseded: set[int] = set()
    added, drawings, marked = [], [], set()
    for mark, box, is_last in lines:
        beneath = own.touching([box])
        if mark.replaces:
            superseded.update(beneath)
        if mark.replaces or not beneath:
            added.append(link_annotation(pdf, box[1:], mark.url, mark.url))
        # A printed address may lie under an annotation for another; both get a marker.
        while is_last and (box.right, box.top) in marked:
            box = box._replace(right=box.right + 7)
        if is_last and mark.snapshot_url:
            marked.add((box.right, box.top))
            drawing, spot = marker(box, pikepdf.Rectangle(page.cropbox))
            drawings.append(drawing)
            added.append(
                link_annotation(pdf, spot, mark.snapshot_url, f"Snapshot of {mark.snapshot_date}")
            )
    kept = [annotation for index, annotation in enumerate(annotations) if index not in superseded]
    page.obj.Annots = Array(kept + added)
    if drawings:
        _draw_over(page, b"".join(drawings))


def _draw_over(page: pikepdf.Page, drawing: bytes) -> None:
    """The page's own content may leave a transformation in force, or saved states unbalanced."""
    depth = lowest = 0
    for step in pikepdf.parse_content_stream(page, "q Q"):
        depth += 1 if str(step.operator) == "q" else -1
        lowest = min(lowest, depth)
    # Where a marker meets a letter, the letter shows through.
    blend = page.add_resource(Dictionary(BM=Name.Darken), Name.ExtGState, Name.AccessioMarker)
    drawing = f"{blend} gs\n".encode() + drawing
    page.contents_add(b"q\n" * (1 - lowest), prepend=True)
    page.contents_add(b"\n" + b"Q\n" * (1 - lowest + depth) + b"/Artifact BMC\n%bEMC\n" % drawing)


def _web_link(annotation: pikepdf.Object, number: int) -> Box | None:
    try:
        x1, y1, x2, y2 = map(float, annotation.Rect.as_list())
        area = Box(number, min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
        return area if Name.URI in annotation.A else None
    except (AttributeError, KeyError, TypeError, ValueError, RuntimeError):
        return None


def _drop_claims(pdf: pikepdf.Pdf) -> None:
    """A changed file cannot keep a signature, or claim to be PDF/A or PDF/UA."""
    remove_signatures(pdf)
    if isinstance(pdf.Root.get(Name.Metadata), pikepdf.Stream):
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
            for key in [key for key in metadata if "aiim.org/pdf" in key and "/ns/id" in key]:
                del metadata[key]
