"""Validation against the published schemas, with no network."""

from functools import cache

from lxml import etree

RS = "{http://www.openarchives.org/rs/terms/}"


class _Beside(etree.Resolver):
    def __init__(self, folder):
        self.folder = folder

    def resolve(self, url, _, context):
        return self.resolve_filename(str(self.folder / url.rpartition("/")[2]), context)


@cache
def _schema(path):
    parser = etree.XMLParser(no_network=True)
    parser.resolvers.add(_Beside(path.parent))
    return etree.XMLSchema(etree.parse(path, parser))


def assert_valid(corpora, document):
    """An OAI-PMH response, MODS, Dublin Core, or a ResourceSync document's own elements."""
    root = etree.fromstring(document)
    if etree.QName(root).localname in ("urlset", "sitemapindex"):
        for element in root.iter(RS + "*"):
            _schema(corpora / "resourcesync/schema/resourcesync.xsd").assertValid(element)
    else:
        _schema(corpora / "schemas/oai-all.xsd").assertValid(root)
