"""Recognises the words on a scanned page, by Tesseract."""

import math
import os
import re
import subprocess
import tempfile
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from accessio.shared.errors import AccessioError
from accessio.shared.pdf.orientation import likely_turn
from accessio.shared.pdf.reading import opened
from accessio.shared.settings import FromEnvironment

# A coarse scan gains nothing from being enlarged further, and takes half as long again.
LOWEST_RESOLUTION, RESOLUTION = 180, 300
LONGEST_SIDE = 5000
SECONDS = 120  # for each of a page's three runs at most
PAGE_SECONDS = 3 * SECONDS + 30
NICENESS = 5
SURE = 70  # of Tesseract's 100


class OcrSettings(FromEnvironment, frozen=True, kw_only=True):
    tesseract: str = "tesseract"
    ocr_languages: Annotated[str, msgspec.Meta(pattern=r"^\w[\w+/]*$")] = "eng"


class Layer(NamedTuple):
    """A page's words, as a PDF of invisible text that stands upright."""

    pdf: bytes
    turn: int  # the degrees clockwise that bring the page, as it is shown, upright


class _Attempt(NamedTuple):
    sure: int  # characters
    unsure: int
    layer: Layer


def recognise(path: str, index: int, settings: OcrSettings) -> Layer:
    """Asking Tesseract which way is up takes a third longer, so it is asked only in doubt."""
    with opened(path) as document, closing(document[index]) as page:
        scale = min(_resolution(page) / 72, LONGEST_SIDE / max(*page.get_size(), 1))
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            picture = bitmap.to_pil().copy()
    with tempfile.TemporaryDirectory(prefix="accessio-ocr-") as folder:
        reader = _Reader(Path(folder), picture, round(scale * 72), settings)
        best = reader.read(likely_turn(picture, reader.resolution))
        if best.unsure > best.sure and (turn := reader.turn()) != best.layer.turn:
            best = max(best, reader.read(turn), key=lambda attempt: attempt.sure)
    return best.layer


def _resolution(page: pdfium.PdfPage) -> float:
    """That of its picture, if it has just one. In layers, the sharpest may be a mask."""
    pictures = list(islice(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]), 2))
    if len(pictures) != 1:
        return RESOLUTION
    left, bottom, right, top = pictures[0].get_bounds()
    points = max((right - left) * (top - bottom), 1)
    own = 72 * math.sqrt(math.prod(pictures[0].get_px_size()) / points)
    fills_page = 0.7 < points / max(math.prod(page.get_size()), 1) < 1.3
    return min(max(own, LOWEST_RESOLUTION), RESOLUTION) if fills_page else RESOLUTION


class _Reader(NamedTuple):
    folder: Path
    picture: Image.Image
    resolution: int
    settings: OcrSettings

    def read(self, turn: int) -> _Attempt:
        outputs = (
            "-c",
            "textonly_pdf=1",
            "-c",
            "tessedit_create_pdf=1",
            "-c",
            "tessedit_create_tsv=1",
        )
        self._run(turn, "-l", self.settings.ocr_languages, *outputs)
        table = (self.folder / "page.tsv").read_text(errors="replace").split("\n")[1:]
        words = [cells[10:] for line in table if len(cells := line.split("\t")) == 12]
        sure = sum(len(word.strip()) for score, word in words if float(score) >= SURE)
        unsure = sum(len(word.strip()) for _, word in words) - sure
        return _Attempt(sure, unsure, Layer((self.folder / "page.pdf").read_bytes(), turn))

    def turn(self) -> int:
        with suppress(AccessioError, OSError):  # too few letters, or the data is not installed
            self._run(0, "-l", "osd", "--psm", "0", "-c", "min_characters_to_try=15")
            if found := re.search(r"Rotate: (\d+)", (self.folder / "page.osd").read_text()):
                return int(found[1])
        return 0

    def _run(self, turn: int, *options: str) -> None:
        self.picture.rotate(-turn, expand=True).save(picture := self.folder / "page.pgm")
        files = [str(picture), str(self.folder / "page"), "--dpi", str(self.resolution)]
        run_tesseract(self.settings.tesseract, *files, *options)


def run_tesseract(program: str, *arguments: str) -> None:
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
            preexec_fn=lambda: os.nice(NICENESS),
        )
    except subprocess.TimeoutExpired:
        raise AccessioError(f"took longer than {SECONDS} seconds") from None
    said = done.stderr.decode(errors="replace").strip()
    # With one of several languages missing it goes on, and misreads that language.
    if missing := re.search(r"Failed loading language '(.*)'", said):
        raise AccessioError(f"lacks the language {missing[1]} (ACCESSIO_OCR_LANGUAGES)")
    if done.returncode:
        raise AccessioError(f"failed ({said.splitlines()[0][:200] if said else 'it crashed'})")
