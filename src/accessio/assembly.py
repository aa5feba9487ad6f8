"""The services that there are, and their parts put together."""

import importlib
from collections.abc import Iterable
from typing import Any

from accessio.shared.service import Handler, PeriodicTask, Service
from accessio.shared.settings import FromEnvironment, Settings

SERVICES = (
    "webhook",
    "harvester",
    "transformer",
    "renderer",
    "ingest",
    "linkrobust",
    "crawler",
    "publisher",
    "search",
    "dashboard",
)
# The services that a run of a source passes through.
PIPELINE = ("harvester", "transformer", "renderer", "ingest")


def declared(name: str) -> Service:
    """Imported only now, so that a process pays for no service but its own."""
    service: Service = importlib.import_module(f"accessio.services.{name}.service").SERVICE
    return service


def handlers(services: Iterable[str]) -> list[Handler[Any]]:
    return [handler for name in services for handler in declared(name).handlers]


def periodic_tasks(services: Iterable[str]) -> list[PeriodicTask]:
    return [task for name in services for task in declared(name).periodic_tasks]


def settings_groups(services: Iterable[str]) -> list[type[FromEnvironment]]:
    return [group for name in services for group in declared(name).settings]


def load_settings(settings: Settings, services: Iterable[str]) -> None:
    """At the start: a bad value met later would fail or park the work."""
    for group in settings_groups(services):
        settings.of(group)
