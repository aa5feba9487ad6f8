"""Documents made to order, and a renderer to give them to."""

import io
import zlib

import pikepdf
from PIL import Image

from accessio.services.renderer.handlers import answer
from accessio.shared.pdf.reading import page_texts
from accessio.shared.queue.messages.pipeline import CaptureDocument, RefillDraft, new_run_id
from accessio.shared.records.drafts import Capture, Draft, Part

PROSE = "The committee met and considered the outlook for output and employment. " * 4


def make_pdf(figure="4.2", pixel=0, bar=40, where="page", pages=1):
    """A figure, a picture and a bar, drawn on the page, in a form XObject or in an annotation."""
    pdf = pikepdf.new()
    picture = pdf.make_stream(
        zlib.compress(bytes([pixel]) + bytes(range(1, 256)) + bytes(range(256)) * 255),
        Subtype=pikepdf.Name.Image, Width=256, Height=256, BitsPerComponent=8,
        ColorSpace=pikepdf.Name.DeviceGray, Filter=pikepdf.Name.FlateDecode,
    )  # fmt: skip
    font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1}
    font["/BaseFont"] = pikepdf.Name.Helvetica
    resources = pikepdf.Dictionary(Font={"/F": font}, XObject={"/I": picture})
    drawing = (
        f"BT /F 12 Tf 72 700 Td (Growth was {figure} percent) Tj ET "
        f"q 8 0 0 8 72 600 cm /I Do Q 72 400 20 {bar} re f"
    ).encode()
    box = [0, 0, 612, 792]
    form = pdf.make_stream(drawing, Subtype=pikepdf.Name.Form, BBox=box, Resources=resources)
    for _ in range(pages):
        page = pdf.add_blank_page()
        if where == "page":
            page.Resources, page.Contents = resources, pdf.make_stream(drawing)
        elif where == "form":
            page.Resources = pikepdf.Dictionary(XObject={"/X": form})
            page.Contents = pdf.make_stream(b"/X Do")
        else:
            stamp = pikepdf.Dictionary(Subtype=pikepdf.Name.Stamp, Rect=box, AP={"/N": form})
            page.Annots = [pdf.make_indirect(stamp)]
    return saved(pdf)


def saved(pdf, **options):
    buffer = io.BytesIO()
    pdf.save(buffer, **options)
    return buffer.getvalue()


def saved_again(data, stamp="D:20300101", **options):
    with pikepdf.open(io.BytesIO(data)) as pdf:
        pdf.docinfo.ModDate = stamp
        return saved(pdf, **options)


def png(colour, size=(160, 120)):
    buffer = io.BytesIO()
    Image.new("RGB", size, colour).save(buffer, "PNG")
    return buffer.getvalue()


def page(content="", before="", after="", head=""):
    return (
        f"<!doctype html><html lang=en><title>Statement</title>{head}<body>{before}"
        f"<main><h1>Statement</h1><p>{PROSE}</p>{content}</main>{after}"
    )


class Renderer:
    def __init__(self, context, credentials=None):
        self.credentials = credentials
        self.context = context

    def order(
        self, *urls, known=(), files=(), source="bulletins", run=None, refill=None, **capture
    ):
        parts = tuple(url if isinstance(url, Part) else Part(url) for url in urls)
        draft = Draft(
            key="key", row_number=1, digest="", title="Issue 1", filename="a.pdf", s3_path="/",
            mods="", parts=parts, refill=refill, files=tuple(map(Part, files)),
        )  # fmt: skip
        return CaptureDocument(
            run_id=run or new_run_id(),
            source_id=source,
            draft=draft,
            capture=Capture(**capture),
            known=[outcome.document for outcome in known],
        )

    async def capture(self, *urls, **options):
        sent = await answer(self.context, self.order(*urls, **options), self.credentials)
        return (sent.captured if isinstance(sent, RefillDraft) else sent).outcome

    async def pdf(self, outcome):
        assert outcome.document, outcome.problem
        return await self.context.store.get(outcome.document.key)

    async def text(self, outcome):
        return " ".join(" ".join(page_texts(await self.pdf(outcome))).split())
