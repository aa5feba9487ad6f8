"""The name that an answer gives its file."""

import re
from email.message import Message
from email.utils import collapse_rfc2231_value
from urllib.parse import unquote, urlsplit

from accessio.shared.fetching.exchange import Response
from accessio.shared.files.formats import extension_of
from accessio.shared.text.file_names import safe_name

LONGEST_NAME = 150  # bytes


def served_name(url: str, response: Response) -> str | None:
    """From Content-Disposition, or else from an address that names a file."""
    names = (disposition(response), *(last_step(one) for one in (response.url, url)))
    name = names[0] or next((name for name in names if extension_of(name)), "")
    return safe_name(name, LONGEST_NAME, trim=" ._-=+@~") or None


def last_step(url: str) -> str:
    return unquote(urlsplit(url).path.rpartition("/")[2].partition(";")[0])


def disposition(response: Response) -> str:
    if not (given := response.headers.get("content-disposition")):
        return ""
    header = Message()
    header["Content-Disposition"] = given
    parameters = header.get_params([], header="Content-Disposition")
    names = [value for key, value in parameters if key == "filename"]
    if not names:
        return ""
    # RFC 6266 prefers filename*, which the parser puts last.
    name = names[-1]
    text = unquote(name) if isinstance(name, str) else collapse_rfc2231_value(name)
    return re.split(r"[/\\]", text)[-1]
