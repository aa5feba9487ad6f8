from tests.services.harvester.repositories.conftest import harvest  # noqa: F401
