"""FAIR Signposting: typed links from a landing page, as a header and as a link set."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from accessio.services.publisher.formats import Summary
from accessio.services.publisher.negotiation import REPRESENTATIONS
from accessio.shared.links.snapshots import as_uri
from accessio.shared.records.files import File
from accessio.shared.records.mods.reading import NS, parse_mods

LINKSET, LINKSET_TYPE = ".linkset.json", "application/linkset+json"
# A proxy refuses long headers. The link set has all.
HEADER_CHARACTERS = 2500


class Link(NamedTuple):
    rel: str
    href: str
    type: str = ""

    def __str__(self) -> str:
        return f'<{as_uri(self.href)}>; rel="{self.rel}"' + f'; type="{self.type}"' * bool(
            self.type
        )


def signposts(summary: Summary, mods: str, files: Sequence[File], cite_as: str) -> list[Link]:
    names = parse_mods(mods).iterfind(NS + "name")
    known = {"license": [summary.said.rights_uri], "author": [n.get("valueURI", "") for n in names]}
    forms = (offer for offer in REPRESENTATIONS if offer.suffix != ".html")
    return [
        Link("cite-as", cite_as),
        Link("linkset", summary.uri + LINKSET, LINKSET_TYPE),
        Link("type", "https://schema.org/AboutPage"),
        Link("type", "https://schema.org/Report"),
        *(Link("describedby", summary.uri + form.suffix, form.media_type) for form in forms),
        *(Link("item", summary.uri + file.public_name, file.media_type) for file in files),
        *(Link(rel, u) for rel, uris in known.items() for u in uris if u.startswith("http")),
    ]


def link_header(links: Iterable[Link | str]) -> str:
    """As many as fit."""
    kept: list[str] = []
    for link in map(str, links):
        if sum(map(len, kept)) + len(link) < HEADER_CHARACTERS:
            kept.append(link)
    return ", ".join(kept)


def link_set(landing_page: str, links: Sequence[Link]) -> dict[str, Any]:
    """RFC 9264."""
    own = defaultdict(list)
    for rel, href, media_type in (link for link in links if link.rel != "linkset"):
        own[rel].append({"href": as_uri(href)} | ({"type": media_type} if media_type else {}))
    page = [{"href": landing_page, "type": "text/html"}]
    back = {"item": "collection", "describedby": "describes"}
    others = [{"anchor": link.href, back[link.rel]: page} for link in links if link.rel in back]
    return {"linkset": [{"anchor": landing_page, **own}, *others]}
