"""The representations of a record, and which one a client wants."""

from typing import NamedTuple

from accessio.services.publisher.sitemap_xml import MODS_TYPE


class Representation(NamedTuple):
    suffix: str
    label: str
    media_type: str
    also: tuple[str, ...] = ()


# MODS is first: it is what the lists' hashes describe, so it is what any client gets by default.
REPRESENTATIONS = (
    Representation(".xml", "MODS", MODS_TYPE, ("application/xml", "text/xml")),
    Representation(".html", "Landing page", "text/html", ("application/xhtml+xml",)),
    Representation(".dc.xml", "Dublin Core", "application/oai_dc+xml", ("application/dc+xml",)),
    Representation(".jsonld", "DPLA MAP in JSON-LD", "application/ld+json", ("application/json",)),
    Representation(".ttl", "DPLA MAP in Turtle", "text/turtle"),
    Representation(".ris", "RIS", "application/x-research-info-systems"),
)
BY_SUFFIX = {offer.suffix: offer for offer in REPRESENTATIONS}


def negotiate(accept: str) -> Representation | None:
    """The one with the highest quality; of equals, the one named most exactly, then first."""
    ranges: dict[str, tuple[float, int]] = {}
    for order, item in enumerate((accept.strip() or "*/*").lower().split(",")[:100]):
        media_range, *parameters = (part.strip() for part in item.split(";"))
        try:
            quality = float(next((p[2:] for p in parameters if p.startswith("q=")), 1))
        except ValueError:
            quality = 1
        ranges.setdefault(media_range, (quality, -order))

    def rank(offer: Representation) -> tuple[float, int, int]:
        names = (offer.media_type, *offer.also, offer.media_type.partition("/")[0] + "/*", "*/*")
        for name in names:
            if name in ranges:
                return ranges[name][0], -name.count("*"), ranges[name][1]
        return 0, 0, 0

    best = max(REPRESENTATIONS, key=rank)
    return best if rank(best)[0] > 0 else None
