"""Serves a record's file so that it cannot run in our origin."""

from collections.abc import Mapping

from fastapi import Request, Response

from accessio.shared.api.web import stored_document
from accessio.shared.context import Context
from accessio.shared.records.captures import PDF
from accessio.shared.records.files import File


async def served_file(
    request: Request, context: Context, file: File, filename: str, headers: Mapping[str, str]
) -> Response:
    """`filename` is the record's. Only a PDF is shown; any other file is a download."""
    answer = await stored_document(
        request, context, file.sha256, file.named_after(filename), headers
    )
    if file.media_type != PDF:
        sent = answer.headers
        # A script's type would let a page of ours load it, whatever else is said here.
        is_script = "script" in file.media_type or file.media_type == "text/css"
        sent["Content-Type"] = "application/octet-stream" if is_script else file.media_type
        sent["Content-Disposition"] = sent["Content-Disposition"].replace("inline", "attachment", 1)
        sent["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return answer
