"""CPU for the text, thumbnail and indexing of real PDFs, beside paperless-ngx's steps.

Its steps are rebuilt without Django and classification: `pdftotext` twice, the first page drawn at
300 dpi and shrunk to a WebP 500 pixels wide, and a tantivy commit for each document. PDFium and
Pillow stand in for its ImageMagick, which Debian bars from PDFs. Accessio's side is all of
`accessio search` after a run: its start, its child process, checksums and the store included.
"""

import io
import resource
import shutil
import subprocess
import tempfile

import tantivy
from PIL import Image

from accessio.shared.derivatives.keeping import THUMBNAIL
from accessio.shared.pdf.reading import opened
from benchmarks.harness import Ratio, in_turns
from benchmarks.search_collection import real_pdfs
from tests.support.installation import Installation
from tests.support.office import Office
from tests.support.site import Site

COPIES = 4  # of each file, with other bytes, so that start-up counts as little as in a day's work
WORD = "malaria"


def measure(scratch, rounds):
    installation, files = Installation(scratch, search_ocr="false"), []
    with Site() as site:
        office = Office(site)
        for number, pdf in enumerate(real_pdfs() * COPIES):
            files.append(scratch / f"{number}.pdf")
            files[-1].write_bytes(pdf.read_bytes() + b"\n%%%d\n" % number)
            office.publish(f"n{number}", body=files[-1].read_bytes())
        installation.run("run", office.source_file(scratch))
    data, found = scratch / "data", set()

    def ours():
        for folder in (data / "search", data / "store" / "derivatives"):
            shutil.rmtree(folder, ignore_errors=True)
        began = cpu_seconds()
        found.add(len(installation.json("search", WORD)))
        taken = cpu_seconds() - began
        assert [Image.open(path).width for path in data.rglob(THUMBNAIL)] == [500] * len(files)
        return taken

    def theirs():
        began = cpu_seconds()
        found.add(paperless_steps(files, tempfile.mkdtemp(dir=scratch)))
        return cpu_seconds() - began

    own, peer = in_turns({"Accessio": ours, "paperless-ngx": theirs}, rounds).values()
    assert len(found) == 1 and found != {0}, found
    each = 1000 / len(files)
    detail = f"{own * each:.0f} ms against {peer * each:.0f} ms for each of {len(files)} files"
    yield Ratio(
        "CPU for text, thumbnail and index, to paperless-ngx's", own / peer, 0.5, detail, True
    )


def cpu_seconds():
    whose = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return sum(sum(resource.getrusage(who)[:2]) for who in whose)


def paperless_steps(files, folder):
    """Returns how many of the files have `WORD`."""
    builder = tantivy.SchemaBuilder().add_integer_field("id", indexed=True)
    schema = builder.add_text_field("content", stored=True, tokenizer_name="en_stem").build()
    index = tantivy.Index(schema, folder)
    for number, path in enumerate(files):
        for _ in range(2):
            command = ["pdftotext", "-q", "-layout", "-enc", "UTF-8", path, "-"]
            text = subprocess.run(command, capture_output=True, check=True).stdout.decode()
        with opened(path) as document:
            picture = document[0].render(scale=300 / 72).to_pil()
        picture.thumbnail((500, 5000))
        picture.save(io.BytesIO(), "WEBP")
        writer = index.writer()
        writer.add_document(tantivy.Document(id=number, content=text))
        writer.commit()
        writer.wait_merging_threads()
    index.reload()
    return index.searcher().search(index.parse_query(WORD, ["content"])).count
