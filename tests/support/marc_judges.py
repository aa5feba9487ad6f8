"""Other people's readers of MARC."""

import shutil
import subprocess

from lxml import etree

from tests.support.needs import unavailable
from tests.support.operator import Operator
from tests.support.paths import ROOT

# The Library of Congress's own, unchanged: a work of the US government.
SCHEMA = etree.XMLSchema(file=ROOT / "tests/fixtures/MARC21slim.xsd")


def _said(program, *words):
    if not shutil.which(program):
        unavailable(f"{program} is missing")
    done = subprocess.run([program, *map(str, words)], capture_output=True, check=True)
    return done.stdout + done.stderr


def faults_in(path):
    """They exit with 0 even when they object, so what counts is that they say nothing."""
    said = _said("yaz-marcdump", "-n", path) + _said("marcvalidate", path)
    lint = _said("marclint", "--quiet", "--nostats", path)
    return (said + lint).decode(errors="replace").strip()


def judged_export(installation):
    """Every record that it holds, once all four judges have passed both forms."""
    operator = Operator(installation.folder, **installation.settings)
    for form in ("marc", "marcxml"):
        operator.run("export", "marc", "--format", form, "--all")
    binary, text = (installation.folder / "marc" / name for name in ("records.mrc", "records.xml"))
    assert faults_in(binary) == ""
    SCHEMA.assertValid(etree.parse(text))
    records = read_back(binary)
    assert records == read_back(text, "marcxml")
    return records


def read_back(path, form="marc"):
    """Each record as lines such as `245 10 $aTitle.`"""
    collection = etree.fromstring(_said("yaz-marcdump", "-i", form, "-o", "marcxml", path))
    return [list(map(_line, record)) for record in collection.iter("{*}record")]


def _line(field):
    if not len(field):
        return f"{field.get('tag', 'LDR')} {field.text}"
    indicators = (field.get("ind1") + field.get("ind2")).replace(" ", "#")
    return f"{field.get('tag')} {indicators} " + "".join(f"${s.get('code')}{s.text}" for s in field)
