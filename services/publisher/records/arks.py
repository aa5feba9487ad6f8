"""Resolves this library's ARKs."""

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

from accessio.services.publisher.records.showing import shown
from accessio.services.publisher.web import HEADERS, READ, Here, page_router
from accessio.shared.api.web import Ctx
from accessio.shared.errors import NotFound
from accessio.shared.public import arks
from accessio.shared.public.settings import PublicSettings

router = page_router()


@router.api_route("/ark:{name:path}", methods=READ)
async def resolve_ark(request: Request, context: Ctx, here: Here, name: str) -> Response:
    settings = context.settings.of(PublicSettings)
    if (named := arks.named_by(settings, f"ark:{name}")) is None:
        raise NotFound("That is not one of this library's ARKs. Check it for a wrong character.")
    if request.url.query not in ("info", "?"):
        return RedirectResponse(f"{here.record(*named)}.html", 302, HEADERS)
    summary = (await shown(request, context, *named)).summary(here)
    said = summary.said
    kernel = {
        "who": "; ".join(summary.creators) or said.publisher,
        "what": said.title,
        "when": said.date_text,
        "where": here.link(*named),
    }
    lines = (
        f"{label}: {' '.join(value.split()) or '(:unav)'}\n" for label, value in kernel.items()
    )
    return PlainTextResponse("erc:\n" + "".join(lines), headers=HEADERS)
