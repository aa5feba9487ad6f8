"""Search keeps an index of its own on each replica, and answers staff and the public from it."""

from accessio.services.search.copying import Copier
from accessio.services.search.following import follower_of
from accessio.services.search.settings import SearchSettings
from accessio.shared.context import Context
from accessio.shared.pdf.tesseract import OcrSettings
from accessio.shared.public.campus import CampusSettings
from accessio.shared.public.settings import PublicSettings
from accessio.shared.service import PeriodicTask, Routers, Service

POLL_SECONDS = 0.5
COPY_POLL_SECONDS = 3


def _routers() -> Routers:
    from accessio.services.search.api import router as staff
    from accessio.services.search.public import router as public

    return [staff, public]


async def follow_records(context: Context) -> None:
    await follower_of(context).catch_up()


async def copy_scans(context: Context) -> None:
    copier = Copier(context)
    await copier.work_off(copier.scans())


async def copy_word_files(context: Context) -> None:
    copier = Copier(context)
    await copier.work_off(copier.word_files())


SERVICE = Service(
    routers=_routers,
    periodic_tasks=[
        PeriodicTask(POLL_SECONDS, follow_records),
        PeriodicTask(COPY_POLL_SECONDS, copy_scans),
        PeriodicTask(COPY_POLL_SECONDS, copy_word_files),
    ],
    settings=[SearchSettings, OcrSettings, PublicSettings, CampusSettings],
)
