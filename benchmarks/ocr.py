"""Scans to searchable PDFs, beside OCRmyPDF with the same Tesseract: words found, and CPU time.

Pages of real PDFs are made into scans. The words are counted in each side's finished PDF, by
`pdftotext`. OCRmyPDF neither makes PDF/A nor optimises, and turns pages only for the rotated scans.
"""

import io
import random
import re
import subprocess
from collections import Counter

import pikepdf
from PIL import Image, ImageFilter

from accessio.shared.pdf.layering import write_searchable_copy
from accessio.shared.pdf.reading import opened, page_text
from accessio.shared.pdf.tesseract import OcrSettings, recognise
from benchmarks.harness import Ratio
from benchmarks.search_collection import real_pdfs
from benchmarks.text import cpu_seconds
from tests.support.tools import python_tool

OCRMYPDF = "ocrmypdf==17.13.0"
PAGES = {"federal-data-action-plan": 7, "fpki-newsletter-72": 1, "jose-00015": 1}


def clean(picture, _):
    return picture, 300


def poor(picture, _):
    small = picture.reduce(2).rotate(1.2, Image.Resampling.BICUBIC, fillcolor=255)
    noise = Image.frombytes("L", small.size, random.Random(1).randbytes(small.width * small.height))
    return Image.blend(small.filter(ImageFilter.GaussianBlur(0.7)), noise, 0.15), 150


def rotated(picture, number):
    picture, resolution = (clean, poor)[number % 2](picture, number)
    return picture.rotate((90, 180, 270)[number % 3], expand=True), resolution


def measure(scratch, _rounds):
    """One round: CPU time hardly varies."""
    peer = [python_tool("ocrmypdf", OCRMYPDF) / "ocrmypdf", "-q", "--output-type", "pdf", "-O0"]
    pictures, printed = originals()
    for kind in (clean, poor, rotated):
        scan, ours, theirs = (scratch / f"{kind.__name__}-{name}.pdf" for name in "abc")
        write_scan(scan, (kind(picture, number) for number, picture in enumerate(pictures)))
        began = cpu_seconds()
        layers = {at: recognise(str(scan), at, OcrSettings()) for at in range(len(pictures))}
        write_searchable_copy(str(scan), layers, str(ours))
        own, began = cpu_seconds() - began, cpu_seconds()
        turning = ["--rotate-pages", "--rotate-pages-threshold", "2"] * (kind is rotated)
        subprocess.run([*peer, "--jobs", "1", *turning, scan, theirs], check=True)
        taken = cpu_seconds() - began
        found, found_by_peer = ((words_in(pdf) & printed).total() for pdf in (ours, theirs))
        detail = f"{found:,} against {found_by_peer:,} of {printed.total():,}"
        yield Ratio(f"words found in {kind.__name__} scans", found / found_by_peer, 1, detail)
        detail = f"{own / len(pictures):.2f} s against {taken / len(pictures):.2f} s a page"
        yield Ratio(f"CPU for {kind.__name__} scans", own / taken, 1, detail, at_most=True)


def originals():
    pictures, printed = [], Counter()
    for pdf in (pdf for pdf in real_pdfs() if pdf.stem in PAGES):
        with opened(pdf) as document:
            page = document[PAGES[pdf.stem]]
            pictures.append(page.render(scale=300 / 72, grayscale=True).to_pil().copy())
            printed += words(page_text(page))
    return pictures, printed


def write_scan(path, pages):
    with pikepdf.new() as scan:
        for picture, resolution in pages:
            picture.save(page := io.BytesIO(), "PDF", resolution=resolution)
            scan.pages.extend(pikepdf.open(page).pages)
        scan.save(path)


def words_in(pdf):
    command = ["pdftotext", "-raw", pdf, "-"]
    return words(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))
