"""A first template for some rows: which column goes where in the record."""

import re
from collections.abc import Sequence
from typing import Any

from accessio.services.harvester.scraping.cues import date_in, is_number
from accessio.shared.records.drafts import Row
from accessio.shared.sources.slots import PARTS, with_slots
from accessio.shared.text.months import fold

# What feeds and APIs call their columns, the likeliest first.
_USUAL_NAMES = {
    "title": ("title", "titlerendered", "headline", "name", "packageid", "id"),
    "date": ("dateissued", "issued", "publicationdate", "published", "date", "created"),
    "authors": ("authors", "author", "creator"),
    "summary": ("abstract", "summary"),
    "document": ("pdfurl", "pdflink", "pdf", "enclosure", "link", "url", "href"),
}


def source_of_rows(name: str, rows: Sequence[Row]) -> dict[str, Any]:
    """For the rows of a proposed sitemap, whose columns are named after their roles."""
    found = {part: part for part in PARTS if rows and part in rows[0]}
    source = _source(name, rows, found | {"document": "document-href"})
    if rows and "day" in rows[0]:
        source["date"] = "{day} {date | regex('[0-9]{4}')}"
    if rows and all(row.get("other_party") for row in rows):
        source["metadata"]["titleInfo"] = [{"title": "{title} v. {other_party}"}]
    if rows and "file-href" in rows[0]:
        # Known by its page, an item stays one record when its file comes late or is renamed.
        source |= {"document": "{file-href | default(document-href)}", "key": "{document-href}"}
    if rows and "files-href" in rows[0]:
        source["files"] = [{"url": "{files-href}", "label": "{files}"}]
    return source


def source_of_columns(name: str, rows: Sequence[Row]) -> dict[str, Any]:
    """For a feed or an API."""
    filled = [
        column for column in rows[0] if sum(bool(row.get(column)) for row in rows) > len(rows) / 2
    ]
    found = {}
    for role, endings in _USUAL_NAMES.items():
        fitting = (
            c for end in endings for c in filled if re.sub(r"\W|_", "", c).lower().endswith(end)
        )
        if role == "document":
            fitting = (c for c in fitting if c != "enclosure" or _encloses_documents(rows))
        if column := next(fitting, None):
            found[role] = column
    source = _source(name, rows, found)
    if found.get("document") == "enclosure" and "link" in filled:
        # An entry without a PDF, or with only a picture, is still had from its page.
        source["document"] = "{enclosure | regex('(?i).*[.]pdf.*') | default(link)}"
    return source


def _encloses_documents(rows: Sequence[Row]) -> bool:
    """A PDF in the text of an entry that itself leads to a PDF is one that it cites."""
    enclosed, linked = (
        sum(".pdf" in str(row.get(column)).lower() for row in rows)
        for column in ("enclosure", "link")
    )
    return enclosed > len(rows) / 2 >= linked


def _source(name: str, rows: Sequence[Row], columns: dict[str, str]) -> dict[str, Any]:
    texts = {part: PARTS[part].placeholder(column) for part, column in columns.items()}
    subjects = "".join(str(row.get("subject") or "") for row in rows)
    if "subject" in columns and "," in subjects and not {";", "\n"} & set(subjects):
        texts["subject"] = "{subject | split(',')}"
    source_id = "-".join(re.findall(r"[a-z0-9]+", fold(name))[:6])[:60].strip("-") or "new-source"
    source: dict[str, Any] = {"id": source_id, "name": name}
    source |= {part: texts[part] for part in ("date", "document") if part in texts}
    source["metadata"] = {"titleInfo": [{"title": _title(name, rows, columns)}]}
    source = with_slots(source, {part: text for part, text in texts.items() if part != "title"})
    source["metadata"]["typeOfResource"] = "text"
    return source


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _title(name: str, rows: Sequence[Row], columns: dict[str, str]) -> str:
    """Where the page's titles do not tell its items apart, their dates do."""
    titles = [str(row.get(columns.get("title", "")) or "") for row in rows]
    dated = ", {longdate}" if "date" in columns else ""
    if not any(titles):
        return _escaped(name) + dated
    if sum(map(is_number, titles)) > len(titles) / 2:
        return f"{_escaped(name)}, {{{columns['title']}}}"
    if not all(titles) and "files-href" in rows[0]:
        unnamed = re.sub(r"[{}'\\|]", "", name)
        days = (date_in(str(row.get("date") or "")) for row in rows)
        says_day = any(date_in(title) == day != "" for title, day in zip(titles, days, strict=True))
        undated = " | without_date" * bool(dated and says_day)
        return f"{{{columns['title']}{undated} | default('{unnamed}')}}{dated}"
    repeated = len(titles) > 1 and len(set(titles)) <= len(titles) / 2
    if repeated and dated:
        # "Vol. 3, No. 2 (2024)" says more than its date.
        written = {str(row.get(columns["date"]) or "") for row in rows}
        read = set(map(date_in, written))
        if len(read) < len(written) and max(map(len, read)) == 4:
            dated = f", {{{columns['date']}}}"
    return f"{{{columns['title']}}}{dated if repeated else ''}"
