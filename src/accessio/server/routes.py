"""The routes that each service serves."""

from collections.abc import Iterable, Iterator

from fastapi import APIRouter

from accessio import assembly
from accessio.adding import api as adding_api
from accessio.server import sources_api


def routers(services: Iterable[str]) -> Iterator[APIRouter]:
    for name in services:
        yield from assembly.declared(name).routers()
        if name == "harvester":
            # Checking a source needs the transformer's code too, which no service may import.
            yield sources_api.router
            yield adding_api.router
