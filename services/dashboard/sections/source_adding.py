"""Adding a source: by pointing at its page, or from files."""

import re
from typing import Any

from fastapi import Response

from accessio.services.dashboard.extension import Section
from accessio.services.dashboard.forms.mapping import repointed
from accessio.services.dashboard.sections.source_editing import editor
from accessio.services.dashboard.sections.sources import load_source, source_names
from accessio.services.dashboard.templating import segment
from accessio.services.dashboard.visits import Staff, Visit, address, page_router
from accessio.shared.errors import AccessioError, BadInput, TooLarge
from accessio.shared.sources.address_secrets import MASK, secrets_in
from accessio.shared.sources.source import parse_source, source_document
from accessio.shared.sources.web_scraper import Sitemap
from accessio.shared.text.decoding import decode_text

router = page_router()

PARTS = {
    "title": "Title",
    "date": "Date",
    "authors": "Authors",
    "document": "Document",
    "number": "Number",
    "summary": "Abstract",
}
USUAL_SCHEDULE = "0 6 * * *"
LARGEST_FILE = 5_000_000


@router.get("/add-source")
async def address_page(visit: Staff) -> Response:
    visit.require("admin")
    return await visit.page("sources/add.html")


@router.post("/add-source")
async def open_address(visit: Staff) -> Response:
    """With `source`, the page is pointed at anew for that saved source."""
    try:
        wanted = {"url": visit.text("url"), "scripts": bool(visit.text("scripts"))}
        kept = await visit.api.post("/pages", wanted | {"source": visit.text("source") or None})
    except AccessioError as error:
        return await visit.page("sources/add.html", error)
    choices = {"source": visit.text("source"), "all_pages": "yes"}
    if source_id := visit.text("source"):
        sitemap = (await load_source(visit, source_id))["definition"].get("sitemap") or {}
        rules = Sitemap(sitemap).rules if sitemap else []
        is_paged = any(r.kind == "Pagination" or r.id in r.parent_selectors for r in rules)
        choices["all_pages"] = "yes" if is_paged else ""
    return visit.redirect(address(f"/add-source/{kept['id']}", choices))


@router.post("/add-source/import")
async def import_files(visit: Staff) -> Response:
    try:
        sitemap, template = (
            await _uploaded_text(visit, "sitemap"),
            await _uploaded_text(visit, "template"),
        )
        if sitemap:
            files = {"sitemap": sitemap, "template": template}
            definition = (await visit.api.post("/sources/import", files))["definition"]
        elif template:
            name = visit.file("template").filename or ""
            definition = source_document(parse_source(template, name), secrets=True)
        else:
            raise BadInput("Choose a source file or a sitemap that has something in it.")
        secrets = [*definition.get("headers", {}).items(), *definition.get("keys", {}).items()]
        secrets += secrets_in(definition)
        if masked := ", ".join(name for name, value in secrets if value == MASK):
            raise BadInput(
                f"An export holds no secrets. Write the value of {masked} into the file, "
                "in place of the stars, and import it again."
            )
    except AccessioError as error:
        return await visit.page("sources/add.html", error)
    return await editor(visit, definition, 0)


async def _uploaded_text(visit: Visit, name: str) -> str | None:
    if not getattr(visit.form.get(name), "filename", None):
        return None
    upload = visit.file(name)
    if (upload.size or 0) > LARGEST_FILE:
        raise TooLarge(f"{upload.filename} is larger than the limit of {LARGEST_FILE:,} bytes.")
    return decode_text(await upload.read())


async def _proposal(visit: Visit, page_id: str) -> Any:
    given = {part: visit.query.get(part, "") for part in PARTS}
    picks = {
        part: None if text == "none" else int(text)
        for part, text in given.items()
        if re.fullmatch(r"none|[0-9]{1,9}", text)
    }
    next_page = visit.query.get("next_page", "")
    corrections = {
        "picks": picks,
        "all_pages": bool(visit.query.get("all_pages")),
        "next_page": int(next_page) if re.fullmatch(r"[0-9]{1,9}", next_page) else None,
        "own_files": not visit.query.get("print_pages"),
    }
    return await visit.api.post(f"/pages/{segment(page_id)}/proposal", corrections)


def _repointed(saved: dict[str, Any], proposed: dict[str, Any]) -> dict[str, Any]:
    """Which files are taken is chosen by pointing, so there the proposal replaces the old."""
    definition = repointed(saved, proposed)
    if "key" in proposed and definition.get("document") == "{document-href}":
        definition = {"key": proposed["key"]} | definition | {"document": proposed["document"]}
    if any(file["url"] == "{files-href}" for file in definition.get("files", ())):
        del definition["files"]
    return {key: proposed[key] for key in proposed.keys() & {"files"}} | definition


@router.get("/add-source/{page_id}")
async def pointing_page(visit: Staff, page_id: str) -> Response:
    """The picks are in the address, so that the browser's Back takes one back."""
    proposal = await _proposal(visit, page_id)
    if not proposal["source"] or (proposal["kind"] == "page" and "continue" not in visit.query):
        return await visit.page(
            "sources/point.html", page_id=page_id, proposal=proposal, parts=PARTS
        )
    proposed = proposal["source"]
    if source_id := visit.query.get("source"):
        saved = await load_source(visit, source_id)
        return await editor(visit, _repointed(saved["definition"], proposed), saved["version"])
    taken = await source_names(visit)
    ids = (proposed["id"], *(f"{proposed['id']}-{n}" for n in range(2, len(taken) + 2)))
    free_id = next(candidate for candidate in ids if candidate not in taken)
    return await editor(visit, proposed | {"id": free_id, "cron": USUAL_SCHEDULE}, 0)


SECTION = Section(router)
