"""The manual for reading without the dashboard: a folder of HTML, and one PDF."""

import base64
import mimetypes
import shutil
from pathlib import Path

from markupsafe import Markup

from accessio import __version__
from accessio.services.dashboard.manual import pages
from accessio.services.dashboard.templating import STATIC, templates
from accessio.shared.browser import Browser
from accessio.shared.pdf.reading import opened

PDF_NAME = "accessio-manual.pdf"
STYLES = ("dashboard.css", "manual.css")
_FOOTER = (
    '<div style="width: 100%; font: 8pt sans-serif; color: #5b6466; text-align: center">'
    '<span class="pageNumber"></span></div>'
)


def write_site(folder: Path) -> None:
    copied = pages.attachments() | {name: STATIC / name for name in (*STYLES, "icon.svg")}
    for name, original in copied.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, folder / name)
    template = templates.get_template("manual/site.html")
    for name in pages.page_names():
        html = template.render(
            page=pages.web_page(name), contents=pages.contents(), styles=STYLES, version=__version__
        )
        (folder / f"{name}.html").write_text(html, "utf-8")


async def print_book(browser: Browser) -> bytes:
    cover, *chapters = map(_chapter, pages.page_names())
    styles = Markup("".join((STATIC / name).read_text("utf-8") for name in STYLES))
    html = templates.get_template("manual/book.html").render(
        cover=cover,
        chapters=chapters,
        contents=pages.contents(),
        styles=styles,
        version=__version__,
    )
    async with browser.page(seconds=300) as page:

        async def printed() -> bytes:
            return await page.pdf(
                prefer_css_page_size=True,
                print_background=True,
                tagged=True,
                outline=True,
                display_header_footer=True,
                header_template="<span></span>",
                footer_template=_FOOTER,
            )

        await page.set_content(html)
        # Chromium cannot print the page number of a link's target, so a first print finds them.
        _, *starts = _chapter_starts(await printed())
        await page.evaluate(
            "starts => starts.forEach(([id, n]) => document.getElementById(id).textContent = n)",
            [[f"start-{c.name}", start] for c, start in zip(chapters, starts, strict=True)],
        )
        return await printed()


def _chapter(name: str) -> pages.ManualPage:
    def locate(path: str, anchor: str) -> str | None:
        if file := pages.attachments().get(path):
            kind = mimetypes.guess_type(file)[0] or ""
            data = base64.b64encode(file.read_bytes()).decode()
            return f"data:{kind};base64,{data}" if kind.startswith("image/") else None
        if path.startswith("../"):
            return None
        return f"#{path.removesuffix('.md') or name}" + (anchor and f".{anchor}")

    return pages.read_page(name, locate, f"{name}.")


def _chapter_starts(pdf: bytes) -> list[int]:
    with opened(pdf) as document:
        return [mark.get_dest().get_index() + 1 for mark in document.get_toc() if not mark.level]
