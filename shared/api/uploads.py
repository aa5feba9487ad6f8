"""A librarian's file, sent as a request's body."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Query, Request

from accessio.shared.api.web import read_body
from accessio.shared.context import Context
from accessio.shared.errors import BadInput
from accessio.shared.processes.pool import ChildFailed

T = TypeVar("T")

Encoding = Annotated[
    str | None,
    Query(max_length=40, description="Of a text file that is not Unicode, such as mac-roman"),
]


async def read_upload(
    request: Request, limit: int, reader: Callable[..., T], name: str, *args: Any
) -> T:
    """`reader(body, name, *args)`, in a child process."""
    context: Context = request.app.state.context
    body = await read_body(request, limit)
    try:
        return await context.pool.call(reader, body, name, *args)
    except ChildFailed as error:
        raise BadInput(f"Reading {name} {error}") from None
