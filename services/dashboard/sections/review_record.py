"""One record: its files, its description, what changed, and who did what."""

from typing import Annotated, Any

from fastapi import Query, Response
from starlette.datastructures import FormData

from accessio.services.dashboard.extension import Section
from accessio.services.dashboard.sections.review import DONE, filters_of, find, order_of, pack
from accessio.services.dashboard.templating import segment
from accessio.services.dashboard.visits import Staff, Visit, address, page_router
from accessio.shared.api.web import Id
from accessio.shared.errors import AccessioError

router = page_router()

EDITABLE = ("title", "date", "names", "abstract", "rights", "filename")
TERMS = ("access", "embargo")


@router.get("/review/{record_id}")
async def record_page(
    visit: Staff, record_id: Id, version: Annotated[int | None, Query(ge=2)] = None
) -> Response:
    """`version` asks what that version changed."""
    return await _page(visit, record_id, compared=version)


async def _page(
    visit: Visit, record_id: int, error: AccessioError | None = None, compared: int | None = None
) -> Response:
    record = await visit.api.get(f"/records/{record_id}")
    changes = None
    if compared:
        changes = await visit.api.get(f"/records/{record_id}/changes", version=compared)
    elif record["status"] == "pending" and record["version"] > 1:
        changes = await visit.api.get(
            f"/records/{record_id}/changes", against=record["published_version"]
        )
    return await visit.page(
        "review/record.html",
        error,
        record=record,
        saved={name: _as_text(record[name]) for name in EDITABLE},
        terms={name: _as_text(record[f"own_{name}"]) for name in TERMS},
        main=next((file for file in record["files"] if file["number"] == 1), None),
        changes=changes,
        source=await visit.api.get(f"/sources/{segment(record['source'])}"),
        kept=address("", filters_of(visit)),
        panels=await visit.panels("record", record),
    )


def _as_text(value: str | list[str] | None) -> str:
    return "\n".join(value) if isinstance(value, list) else value or ""


@router.post("/review/{record_id}")
async def act_on_record(visit: Staff, record_id: Id) -> Response:
    """Whatever was typed is saved first, so that approving loses no edit."""
    path, action, revision = f"/records/{record_id}", visit.text("action"), visit.text("revision")
    typed = {
        name: visit.text(name)
        for name in (*EDITABLE, *TERMS, "mods")
        if name in visit.form and visit.text(name) != visit.text(f"saved-{name}")
    }
    if visit.text("confirm-date"):
        typed["date"] = visit.text("date")
    try:
        if typed and action not in ("reject", "withdraw"):
            names = {"names": typed["names"].splitlines()} if "names" in typed else {}
            revision = (await visit.api.patch(path, typed | names | {"revision": revision}))[
                "revision"
            ]
        if action == "upload":
            visit.file("file")
            await visit.api.call(
                "PUT", f"{path}/file", params={"revision": revision}, content=visit.chunks("file")
            )
        elif action in DONE:
            record = await visit.api.post(f"{path}/{action}", {"revision": revision})
    except AccessioError as error:
        # Only this person's own changes are shown again. The rest may be a colleague's by now.
        await visit.form.close()
        visit.form = FormData(typed)
        return await _page(visit, record_id, error)
    if action in ("approve", "reject"):
        notice = f"{DONE[action]} “{record['title'][:120] or 'No title'}”."
        if action == "reject" and record["published_version"]:
            notice += f" Only the revision: version {record['version']} is still published."
        return visit.redirect(await _following(visit, record), notice, pack([record]))
    notices = {
        "upload": "The file is added.",
        "undo": "The decision is taken back.",
        "withdraw": "It is no longer published.",
    }
    return visit.redirect(
        visit.here(), notices.get(action, "Saved." if typed else "Nothing was changed.")
    )


@router.get("/review/{record_id}/next")
async def skip_record(visit: Staff, record_id: Id) -> Response:
    return visit.redirect(await _following(visit, await visit.api.get(f"/records/{record_id}")))


async def _following(visit: Visit, record: dict[str, Any]) -> str:
    """The next record of the queue as it is filtered, or at its end the queue itself."""
    filters = filters_of(visit)
    dated = f"{record['date'] or ''}_" if order_of(visit) == "date" else ""
    following = (await find(visit, f"{dated}{record['id']}", 1))["items"]
    return address(f"/review/{following[0]['id']}" if following else "/review", filters)


SECTION = Section(router)
