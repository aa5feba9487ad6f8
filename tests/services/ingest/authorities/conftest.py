from tests.services.ingest.alerts.conftest import journal, library  # noqa: F401
