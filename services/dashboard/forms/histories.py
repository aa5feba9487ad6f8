"""An OpenRefine history, tried on the rows of a source that is being changed."""

import json
from contextlib import suppress
from typing import Any

from accessio.services.dashboard.visits import Visit
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.sources.listing import Listing
from accessio.shared.sources.slots import Definition

_LISTING_KEYS = {"id", *Listing.model_fields}


async def listed_rows(visit: Visit, definition: Definition) -> tuple[str, bytes]:
    """The listing's first rows as a named file. The template, which may not fit, is left out."""
    listing = {key: value for key, value in definition.items() if key in _LISTING_KEYS}
    return _as_file(await visit.api.post("/sources/preview", {"source": listing}))


def _as_file(found: dict[str, Any]) -> tuple[str, bytes]:
    if not found["rows"]:
        causes = " ".join(problem["message"] for problem in found["problems"][:3])
        raise BadInput(f"There are no rows to try it on. {causes or 'Choose a file of rows.'}")
    return "The listing", json.dumps(found["rows"]).encode()


async def before_and_after(visit: Visit, history: str, rows: tuple[str, bytes]) -> Any:
    files = {"history": history.encode(errors="replace"), "rows": rows}
    return await visit.api.call("POST", "/refine/preview", files=files)


async def refined_example(visit: Visit, definition: Definition, preview: Any) -> dict[str, Any]:
    """A row as the template gets it from the source's history. Empty if there is none to show."""
    with suppress(AccessioError):
        rows = _as_file(preview) if preview else await listed_rows(visit, definition)
        after = (await before_and_after(visit, json.dumps(definition["refine"]), rows))["after"]
        return dict.fromkeys(after["columns"]) | next(iter(after["rows"]), {})
    return {}
