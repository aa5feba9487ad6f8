"""How each document of a crawl stands to our records, the library's holdings and the rules."""

from enum import StrEnum, auto
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from accessio.services.crawler.crawls import state
from accessio.services.crawler.documents.rules import USUAL_RULES, Rules
from accessio.services.crawler.documents.tables import crawl_documents
from accessio.shared.db.tables.crawls import crawl_plans
from accessio.shared.records.comparing import Likeness, Match, Sought, find_matches

_d = crawl_documents.c


class Standing(StrEnum):
    UNCATALOGUED = auto()
    PERHAPS_HELD = auto()  # something else goes by its name
    CHANGED = auto()  # since a record was made of its address
    HELD = auto()
    REPEAT = auto()  # of another address in the crawl
    PASSED_OVER = auto()
    UNREADABLE = auto()


class Compared(NamedTuple):
    document: sa.Row[Any]
    standing: Standing
    reason: str
    match: Match | None = None


def rules_of(connection: Connection, plan_id: str) -> list[str]:
    after = connection.scalar(sa.select(crawl_plans.c.after).filter_by(id=plan_id)) or {}
    return list(after.get("pass_over", USUAL_RULES))


def compare(connection: Connection, crawl_id: int) -> list[Compared]:
    rules = Rules(rules_of(connection, state.state(connection, crawl_id).plan_id))
    query = crawl_documents.select().where(_d.crawl_id == crawl_id, _d.extension.is_not(None))
    documents = connection.execute(query.order_by(_d.id)).all()
    sought = [Sought((d.url, d.link), d.name, d.copy and d.copy["sha256"]) for d in documents]
    matches = find_matches(connection, sought)
    compared = [_judge(*pair, rules) for pair in zip(documents, matches, strict=True)]
    firsts: dict[str, str] = {}
    # The shortest address stands for its copies, so that the order of fetching does not decide.
    for at in sorted(
        range(len(documents)), key=lambda n: (len(documents[n].url), documents[n].url)
    ):
        document = documents[at]
        if compared[at].standing in (Standing.UNCATALOGUED, Standing.PERHAPS_HELD):
            first = firsts.setdefault(document.copy["sha256"], document.url)
            if first != document.url:
                reason = f"It is the same file as {first}"
                compared[at] = Compared(document, Standing.REPEAT, reason)
    return compared


def _judge(document: sa.Row[Any], match: Match | None, rules: Rules) -> Compared:
    if match and match.by is not Likeness.NAME:
        standing = Standing.CHANGED if match.differs else Standing.HELD
        return Compared(document, standing, _in_words(match), match)
    title = document.title or document.page_title
    if reason := rules.passing_over(document.url, document.name, document.link_text, title):
        return Compared(document, Standing.PASSED_OVER, reason)
    if document.problem:
        return Compared(document, Standing.UNREADABLE, document.problem)
    if match:
        return Compared(document, Standing.PERHAPS_HELD, _in_words(match), match)
    return Compared(document, Standing.UNCATALOGUED, "")


def _in_words(match: Match) -> str:
    what = {Likeness.CHECKSUM: "file", Likeness.ADDRESS: "address", Likeness.NAME: "file name"}
    if match.holding:
        return f"The library’s holdings have the same {what[match.by]}: {match.holding}"
    other = ", but another file" if match.differs or match.by is Likeness.NAME else ""
    return f"Record {match.record_id} has the same {what[match.by]}{other}."
