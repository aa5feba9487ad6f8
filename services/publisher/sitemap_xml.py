"""The XML of ResourceSync documents. Every value in them is our own, and needs no escaping."""

from collections.abc import Mapping
from typing import NamedTuple

from accessio.services.publisher.addresses import Addresses
from accessio.services.publisher.formats import DECLARATION
from accessio.shared.records.mods.vocabulary import NAMESPACE
from accessio.shared.text.w3c_time import write_time

MOST_ENTRIES = 50_000
MODS_TYPE = "application/mods+xml"
SITEMAP = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


class Resource(NamedTuple):
    record_id: int
    kind: str  # mods, pdf, or the public name of another file
    moment: int
    md5: str | None
    sha256: str | None
    size: int | None
    has_pdf: bool = False
    change: str | None = None

    @property
    def member(self) -> str:
        """Its name in a package."""
        return f"records/{self.record_id}{self.ending or '.xml'}"

    @property
    def ending(self) -> str:
        """What follows the record's address."""
        return {"mods": "", "pdf": ".pdf"}.get(self.kind, self.kind)


def stamp(moment: int) -> str:
    return write_time(moment / 1000, "milliseconds")


def tag(name: str, attributes: Mapping[str, object]) -> str:
    given = "".join(f' {key}="{value}"' for key, value in attributes.items() if value is not None)
    return f"<rs:{name}{given}/>"


def link(relation: str, url: str, media_type: str | None = None) -> str:
    return tag("ln", {"rel": relation, "href": url, "type": media_type})


def opening(capability: str, links: dict[str, str], *, index: bool = False, **times: int) -> str:
    """`since` is written as `from`."""
    stamps = {"from" if name == "since" else name: stamp(time) for name, time in times.items()}
    return (
        f"{DECLARATION}<{'sitemapindex' if index else 'urlset'} {SITEMAP} "
        'xmlns:rs="http://www.openarchives.org/rs/terms/">\n'
        + "".join(link(relation, url) + "\n" for relation, url in links.items())
        + tag("md", {"capability": capability, **stamps})
        + "\n"
    )


def pointer(url: str, *parts: str, index: bool = False) -> str:
    """An entry for another document, or for a package."""
    name = "sitemap" if index else "url"
    return f"<{name}><loc>{url}</loc>{''.join(parts)}</{name}>\n"


def closing(*, index: bool = False) -> str:
    return "</sitemapindex>\n" if index else "</urlset>\n"


def entry(resource: Resource, addresses: Addresses, *, packaged: bool = False) -> str:
    record_id, kind, moment, md5, sha256, size, has_pdf, change = resource
    record = f"{addresses.records}{record_id}"
    loc = record + resource.ending
    md = f' change="{change}" datetime="{stamp(moment)}"' if change else ""
    if change == "deleted":
        return f"<url><loc>{loc}</loc><rs:md{md}/></url>\n"
    md += f' path="/{resource.member}"' if packaged else ""
    if kind != "mods":
        md += f' hash="sha-256:{sha256}" length="{size}"'
        md += ' type="application/pdf"' if loc.endswith(".pdf") else ""
        links = f'<rs:ln rel="describedby" href="{record}" type="{MODS_TYPE}"/>'
    else:
        md += f' hash="md5:{md5} sha-256:{sha256}" length="{size}" type="{MODS_TYPE}"'
        links = f'<rs:ln rel="profile" href="{NAMESPACE}"/>'
        if has_pdf:
            links += f'<rs:ln rel="describes" href="{record}.pdf" type="application/pdf"/>'
    lastmod = stamp(moment + 1)
    return f"<url><loc>{loc}</loc><lastmod>{lastmod}</lastmod><rs:md{md}/>{links}</url>\n"
