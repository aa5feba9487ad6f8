"""A version as a citation in words, as RIS, and as Google Scholar's tags."""

from collections.abc import Iterator, Mapping, Sequence

from accessio.services.publisher.formats import Summary

Fields = Mapping[str, Sequence[str]]  # as `mods.fields.values_of` gives them

MOST_NAMES = 7


def numbering(fields: Fields) -> str:
    named = (("vol. ", "volume"), ("no. ", "issue"), ("no. ", "series_number"))
    return ", ".join(
        word * value[0].isdigit() + value for word, name in named for value in fields[name] if value
    )


def citation(summary: Summary, fields: Fields, version: int | None) -> str:
    """Less its link. `version` is named only where the record has several."""
    said, names = summary.said, summary.creators
    authors = "; ".join(names[:MOST_NAMES]) + " et al." * (len(names) > MOST_NAMES)
    year = f"({said.date[:4] if said.date else 'n.d.'})"
    title = ", ".join(filter(None, (said.title or "Untitled", said.part_number)))
    lead = authors or said.publisher
    parts = (
        *((f"{lead} {year}", title) if lead else (f"{title} {year}",)),
        ", ".join(filter(None, (said.host, numbering(fields)))),
        said.publisher if said.publisher != lead else "",
        f"Version {version} at {summary.provider}" if version else f"Kept by {summary.provider}",
    )
    return " ".join(part + "." * (part[-1] not in ".?!") for part in parts if part)


def ris(summary: Summary, fields: Fields, link: str) -> str:
    said, date = summary.said, summary.said.date or ""
    tags: dict[str, Sequence[str | None]] = {
        "TY": ["RPRT"],
        "TI": [", ".join(filter(None, (said.title, said.part_number)))],
        "AU": summary.creators,
        "PY": [date[:4]],
        "DA": [date.replace("-", "/")] * (len(date) > 4),
        "PB": [said.publisher],
        "CY": fields["place"][:1],
        "T2": [said.host],
        "VL": fields["volume"],
        "IS": fields["issue"],
        "SN": [*fields["report_number"], *fields["series_number"], *fields["isbn"]][:1],
        "DO": fields["doi"][:1],
        "AB": [said.abstract],
        "KW": said.subjects,
        "LA": said.languages[:1],
        "DP": [summary.provider],
        "UR": [link],
        "L1": [summary.pdf],
    }
    # A line break within a value could start a tag of its own.
    lines = (f"{tag}  - {' '.join(v.split())}" for tag, values in tags.items() for v in values if v)
    return "\r\n".join([*lines, "ER  - ", ""])


def scholar_tags(summary: Summary, fields: Fields) -> Iterator[tuple[str, str]]:
    """Scholar ignores them all without an author, so the issuing body stands in for one."""
    said = summary.said
    is_in_journal = bool(said.host and (fields["volume"] or fields["issue"]))
    tags: dict[str, Sequence[str | None]] = {
        "title": [said.title],
        "author": summary.creators or said.names or [said.publisher],
        "publication_date": [(said.date or "").replace("-", "/")],
        "journal_title": [said.host] * is_in_journal,
        "volume": fields["volume"],
        "issue": fields["issue"],
        "technical_report_institution": [said.publisher] * (not is_in_journal),
        "technical_report_number": [*fields["report_number"], *fields["series_number"]][:1],
        **{name: fields[name] for name in ("doi", "issn", "isbn")},
        "abstract_html_url": [summary.landing_page],
        "pdf_url": [summary.pdf],
    }
    return ((f"citation_{name}", v) for name, values in tags.items() for v in values if v)
