"""`accessio links` against PDFium alone, pdfplumber with a regex, and the two-step method.

Every contender is a whole command, start-up included. None does OCR.
"""

import compileall
import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path

import pikepdf

from benchmarks.harness import Ratio, timed
from tests.support.installation import ACCESSIO
from tests.support.paths import ROOT
from tests.support.pdfs import paragraph, pdf_of
from tests.support.tools import python_tool

CORPUS = Path(__file__).parents[2] / "shared" / "corpora" / "pdf-links"
PEERS = Path(__file__).with_name("peers") / "pdf_links.py"
PINS = ("pypdfium2==5.16.1", "pdfplumber==0.11.11", "pypdf==7.4.2", "publicsuffixlist")
OURS = [ACCESSIO, "links", "--json", "--ocr-pages", "0"]

# The largest of the processes that a command waits for is all that the kernel reports.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def made_pdf(pages, name="a"):
    """Each page ends with one address, broken across two lines."""
    words = "The committee read the annual figures and found them sound in every part, at"
    lines = [words] * 45
    return pdf_of(
        *(
            paragraph(*lines, f"{words[:50]} https://example.org/{name}/", f"report_{page}.pdf.")
            for page in range(pages)
        )
    )


def workload(scratch):
    """Files, and a function that says whether ours found their links. Real ones where present."""
    if CORPUS.is_dir():

        def is_right(found):
            (scratch / "found.json").write_text(json.dumps(found))
            scorer = [sys.executable, "-B", CORPUS / "score.py", scratch / "found.json", "--json"]
            return json.loads(subprocess.check_output(scorer))["f1"] >= 0.975

        return sorted((CORPUS / "pdfs").glob("*.pdf")), is_right
    files = [scratch / f"{number}.pdf" for number in range(20)]
    for path in files:
        path.write_bytes(made_pdf(25, path.stem))
    return files, lambda found: all(
        found[str(path)] == [f"https://example.org/{path.stem}/report_{n}.pdf" for n in range(25)]
        for path in files
    )


def run(command, files, output):
    """Wall and CPU seconds, and the addresses by file."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = cpu()
    with output.open("w") as printed:
        wall = timed([*command, *files], stdout=printed, stderr=subprocess.DEVNULL)
    used = cpu() - before
    results = [json.loads(line) for line in output.read_text().splitlines()]
    assert len(results) == len(files)
    return wall, used, {r["file"]: [link["url"] for link in r["links"]] for r in results}


def peak_megabytes(path):
    return int(subprocess.check_output([sys.executable, "-c", PEAK, *OURS, path])) / 1024


def joined(files, pages, path):
    """Real pages over and over, each copy with objects of its own."""
    with pikepdf.new() as whole:
        while len(whole.pages) < pages:
            for source in files:
                with pikepdf.open(source) as part:
                    whole.pages.extend(part.pages[: max(pages - len(whole.pages), 0)])
        whole.save(path)
    return path


def measure(scratch, rounds):
    # As in an installed package, and as the peers are.
    for folder in ("services/linkrobust", "shared", "src"):
        compileall.compile_dir(ROOT / folder, quiet=1)
    files, is_right = workload(scratch)
    peer = [python_tool("pdf-links", *PINS) / "python", PEERS]
    commands = {"ours": OURS, "floor": [*peer, "text_only"], "two-step": [*peer, "two_step"]}
    times = {name: [] for name in commands}
    for _ in range(3 * rounds):
        for name, command in commands.items():
            *seconds, found = run(command, files, scratch / "output")
            assert name != "ours" or is_right(found)
            times[name].append(seconds)
    wall = {name: statistics.median(t[0] for t in runs) for name, runs in times.items()}
    cpu = {name: statistics.median(t[1] for t in runs) for name, runs in times.items()}
    wall["pdfplumber"] = run([*peer, "pdfplumber_regex"], files, scratch / "output")[0]

    about = f"{len(files)} {'real' if CORPUS.is_dir() else 'generated'} PDFs"
    detail = f"{about}: {cpu['ours']:.2f} against {cpu['floor']:.2f} CPU-s"
    yield Ratio("CPU against PDFium's text alone", cpu["ours"] / cpu["floor"], 1.5, detail, True)
    for name, target in (("pdfplumber", 50), ("two-step", 1.5)):
        detail = f"{about}: {wall['ours']:.2f} s against {wall[name]:.2f} s"
        yield Ratio(f"Speed against {name}", wall[name] / wall["ours"], target, detail)

    # Both hold every page of the workload, so only their length differs.
    small, large = (peak_megabytes(joined(files, n, scratch / f"{n}.pdf")) for n in (500, 2000))
    detail = f"largest process: {large:.0f} MB against {small:.0f} MB"
    yield Ratio("Memory at 2,000 pages against 500", large / small, 1.5, detail, True)
