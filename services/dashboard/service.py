"""The dashboard has the staff's pages and accounts."""

from accessio.services.dashboard.accounts.campus_settings import OidcSettings
from accessio.services.dashboard.accounts.sessions import forget_expired
from accessio.services.dashboard.settings import DashboardSettings
from accessio.shared.service import Routers, Service, writing


def _routers() -> Routers:
    from accessio.services.dashboard.accounts.api import router as accounts
    from accessio.services.dashboard.api import router as pages
    from accessio.services.dashboard.campus_login import router as campus

    return [accounts, campus, pages]


SERVICE = Service(
    routers=_routers,
    periodic_tasks=[writing(3600, forget_expired)],
    settings=[OidcSettings, DashboardSettings],
)
