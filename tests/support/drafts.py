"""Short ways to make drafts, and the published MODS schema to judge them by."""

from functools import cache

from lxml import etree

from accessio.services.transformer.drafting import make_drafts
from accessio.shared.records.mods import check_mods
from accessio.shared.sources.source import parse_source

NS = {"m": "http://www.loc.gov/mods/v3"}
PLAIN = {"id": "papers", "document": "{url}", "metadata": {"titleInfo": {"title": "{title}"}}}


def source(**keys):
    return parse_source(PLAIN | keys)


def row(number=1, **cells):
    return {"title": f"Paper {number}", "url": f"https://press.example/{number}.pdf"} | cells


def drafts(rows, **keys):
    made, problems = make_drafts(source(**keys), rows)
    assert problems == []
    for draft in made:
        check_mods(draft.mods)
    return made


def texts(mods, path):
    steps = "/".join(step if step[0] in "@*" else f"m:{step}" for step in path.split("/"))
    found = etree.fromstring(mods).xpath(steps, namespaces=NS)
    return [item if isinstance(item, str) else item.text for item in found]


def codes(draft):
    return [flag.code for flag in draft.flags]


@cache
def published_schema(corpora):
    folder = corpora / "schemas"

    class Offline(etree.Resolver):
        def resolve(self, url, _, context):
            return self.resolve_filename(str(folder / url.rpartition("/")[2]), context)

    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(Offline())
    return etree.XMLSchema(etree.parse(str(folder / "mods-3-8.xsd"), parser))


def assert_valid(corpora, mods):
    published_schema(corpora).assertValid(etree.fromstring(mods))
