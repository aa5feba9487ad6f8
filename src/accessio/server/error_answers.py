"""One form for every error of the API, with a message that names the cause."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from accessio.shared.errors import AccessioError

_CODES = {
    401: "unauthorized", 404: "not_found", 405: "method_not_allowed", 413: "too_large",
    503: "unavailable",
}  # fmt: skip


class Error(BaseModel):
    code: str
    message: str


class ErrorAnswer(BaseModel):
    error: Error


async def error_response(request: Request, error: Exception) -> JSONResponse:
    headers: dict[str, str] = {}
    if isinstance(error, AccessioError):
        status, code, message = error.http_status, error.code, str(error)
    elif isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        code = _CODES.get(status, "bad_input")
        headers.update(error.headers or {})
        if status in (404, 405) and message == HTTPStatus(status).phrase:
            asked = f"{request.method} {request.scope['path'][:200]}"
            message = f"There is no route {asked}. /openapi.json lists the routes."
    else:
        assert isinstance(error, RequestValidationError)
        status, code, message = 422, "bad_input", "; ".join(map(_fault, error.errors()[:10]))
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    message = message.encode(errors="replace").decode()
    answer = ErrorAnswer(error=Error(code=code, message=message))
    return JSONResponse(answer.model_dump(), status, headers)


def _fault(fault: Mapping[str, Any]) -> str:
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "json_invalid":
        return f"The body is not JSON at character {fault['loc'][-1] + 1}: {fault['ctx']['error']}"
    if place == "body" and isinstance(fault.get("input"), bytes):
        return "Send the body with `Content-Type: application/json`, as `curl --json` does"
    if fault["type"] == "extra_forbidden":
        return f"{place}: There is no such field"
    return f"{place}: {fault['msg']}"
