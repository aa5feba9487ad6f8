"""Stand-ins for DSpace, Open Journal Systems and Digital Commons: OAI-PMH and landing pages.

Each gives one work, with the fields and omissions that the platform's own formats have.
"""

from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from tests.support.documents import make_pdf
from tests.support.repositories import day, oai, oai_error, oai_header
from tests.support.site import Reply

LICENCE = "http://creativecommons.org/licenses/by/4.0/"


def dublin_core(*fields):
    pairs = (field.split(" ", 1) for field in fields)
    elements = "".join(f"<dc:{name}>{escape(value)}</dc:{name}>" for name, value in pairs)
    return (
        '<oai_dc:dc xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/">{elements}</oai_dc:dc>'
    )


def landing_page(pdf=None, name="citation_pdf_url"):
    tag = f'<meta name="{name}" content="{escape(pdf)}">' if pdf else ""
    return f"<!DOCTYPE html><html><head>{tag}<title>A work</title></head><body>About it</body>"


def serve_oai(site, path, identifier, formats):
    def answer(seen):
        asked = dict(parse_qsl(seen.path.partition("?")[2]))
        verb = asked.get("verb")
        if verb == "Identify":
            return oai("<Identify><deletedRecord>persistent</deletedRecord></Identify>")
        if verb == "ListMetadataFormats":
            listed = (
                f"<metadataFormat><metadataPrefix>{prefix}</metadataPrefix></metadataFormat>"
                for prefix in formats
            )
            return oai(f"<{verb}>{''.join(listed)}</{verb}>")
        if verb not in ("ListRecords", "GetRecord"):
            return oai_error("badVerb")
        if asked.get("from", "") > day(2):
            return oai_error("noRecordsMatch")
        metadata = f"<metadata>{formats[asked['metadataPrefix']]}</metadata>"
        return oai(f"<{verb}><record>{oai_header(identifier, day(2))}{metadata}</record></{verb}>")

    site[path] = answer
    return site.url(path)


def serve_dspace(site):
    """No format names the file, and MODS has no publisher, series or qualified subject."""
    handle = site.url("/handle/10/7")
    fields = [
        "title Tides", "contributor.author Example, Ada", "date.accessioned 2020-01-02T10:00:00Z",
        "date.available 2020-01-02T10:00:00Z", "date.issued 1998-05", f"identifier.uri {handle}",
        "language.iso en_US", "publisher Harbour Board", "relation.ispartofseries Reports;7",
        "subject.lcsh Tides", "rights Attribution 4.0 International", f"rights.uri {LICENCE}",
        "type Technical Report",
    ]  # fmt: skip
    plain, dim = [], ""
    for name, value in (field.split(" ", 1) for field in fields):
        element, _, qualifier = name.partition(".")
        plain.append(f"{'creator' if qualifier == 'author' else element} {value}")
        qualified = f' qualifier="{qualifier}"' if qualifier else ""
        dim += f'<field mdschema="dc" element="{element}"{qualified}>{value}</field>'
    mods = (
        '<mods xmlns="http://www.loc.gov/mods/v3"><name><namePart>Example, Ada</namePart></name>'
        '<originInfo><dateIssued encoding="iso8601">1998-05</dateIssued></originInfo>'
        f'<identifier type="uri">{handle}</identifier>'
        "<language><languageTerm>en_US</languageTerm></language>"
        f'<accessCondition type="useAndReproduction">{LICENCE}</accessCondition>'
        "<titleInfo><title>Tides</title></titleInfo><genre>Technical Report</genre></mods>"
    )
    site["/handle/10/7"] = Reply(status=302, headers={"Location": "/items/5f0c"})
    site["/items/5f0c"] = landing_page(site.url("/bitstreams/9a1e/download"))
    content = "/server/api/core/bitstreams/9a1e/content"
    site["/bitstreams/9a1e/download"] = Reply(status=302, headers={"Location": content})
    site[content] = Reply(make_pdf(), 200, {"Content-Type": "application/pdf"})
    formats = {
        "oai_dc": dublin_core(*plain),
        "mods": mods,
        "dim": f'<dim xmlns="http://www.dspace.org/xmlns/dspace/dim">{dim}</dim>',
        "marc": '<record xmlns="http://www.loc.gov/MARC21/slim"><leader/></record>',
    }
    return serve_oai(site, "/server/oai/request", "oai:dspace.example:10/7", formats)


def serve_journal(site):
    """Its galleys are remote, so they have no format, and the page has no `citation_pdf_url`."""
    article = site.url("/j/article/view/7")
    record = dublin_core(
        "title Currents", "creator Example, Bo", "publisher Harbour Press", "date 2021-06-01",
        "type info:eu-repo/semantics/article", f"identifier {article}",
        "identifier 10.5555/j.v3i2.7", "source Coastal Studies; Vol. 3 No. 2 (2021); 10-25",
        "source 2049-3630", "language eng", f"relation {article}/11",
        "rights Copyright (c) 2021 Bo Example", f"rights {LICENCE}",
    )  # fmt: skip
    site["/j/article/view/7"] = landing_page() + (
        f'<a class="obj_galley_link_supplementary file" href="{article}/9">Tables (PDF)</a>'
        f'<a class="obj_galley_link file" href="{article}/10">HTML</a>'
        f'<a class="obj_galley_link file" href="{site.url("/j/article/view/8/12")}">PDF</a>'
        f'<a class="obj_galley_link file" href="{article}/11"> PDF </a>'
    )
    site["/j/article/download/7/11"] = Reply(status=302, headers={"Location": "/remote.pdf"})
    site["/remote.pdf"] = make_pdf()
    return serve_oai(site, "/j/oai", "oai:journal.example:article/7", {"oai_dc": record})


def serve_digital_commons(site):
    """Its `qdc` has dotted names, and no address of the file."""
    page, file = site.url("/reports/7"), site.url("/cgi/viewcontent.cgi?article=1007&context=r")
    both = ("title Dunes", "creator Example, Cy", f"identifier {page}", "subject Sand")
    formats = {
        "qdc": dublin_core(
            *both, "date.created 2012-01-01T08:00:00Z", "description.abstract How dunes move."
        ),
        "oai_dc": dublin_core(
            *both, "date 2012-01-01T08:00:00Z", "description How dunes move.",
            "format application/pdf", "identifier " + file.replace("&", "&amp;"),
        ),
    }  # fmt: skip
    site["/reports/7"] = landing_page(file, "bepress_citation_pdf_url")
    site["/cgi/viewcontent.cgi"] = Reply(make_pdf(), 200, {"Content-Type": "application/pdf"})
    return serve_oai(site, "/do/oai/", "oai:commons.example:reports-1007", formats)
