"""The REST route that tells staff what is published, and where."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from accessio.services.publisher import oai, reading
from accessio.services.publisher.web import Here
from accessio.shared.api.access import Reader
from accessio.shared.api.web import API, Ctx
from accessio.shared.records.dpla import dpla_address_fault

router = APIRouter(prefix=API, tags=["publishing"])


class Collection(BaseModel):
    source_id: str = Field(description="Also its OAI-PMH set.")
    name: str
    records: int
    files: int
    withdrawn: int
    capability_list: str


class Publishing(BaseModel):
    name: str
    about: str
    resourcesync: str
    oai_pmh: str
    sitemap: str
    warning: str | None = Field(description="Why DPLA would reject every record, if it would.")
    collections: list[Collection]


@router.get("/publishing")
async def show_publishing(context: Ctx, _: Reader, here: Here) -> Publishing:
    names = await context.database.read(oai.source_names)
    return Publishing(
        name=here.name,
        about=here.about,
        resourcesync=here.description,
        oai_pmh=here.oai,
        sitemap=f"{here.base}/sitemap.xml",
        warning=dpla_address_fault(context.settings.public_url),
        collections=[
            Collection(
                source_id=scope.source_id,
                name=names.get(scope.source_id, scope.source_id),
                records=scope.records,
                files=scope.files,
                withdrawn=scope.positions - scope.records,
                capability_list=here.document(scope.source_id, "capabilitylist"),
            )
            for scope in await context.database.read(reading.source_scopes)
        ],
    )
