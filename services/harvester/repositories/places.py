"""Where in a mirror a resource goes. No name that a source can send leads outside it."""

import hashlib
import re
from urllib.parse import unquote

from accessio.shared.text.file_names import safe_name

LONGEST_NAME = 180  # bytes, leaving room for a suffix
LONGEST_PATH = 900
DEEPEST = 30

_PLAIN = re.compile(r"[A-Za-z0-9_][\w.-]{0,99}(?:/[A-Za-z0-9_][\w.-]{0,99}){0,7}", re.ASCII)


def place_of_address(uri: str, home: str) -> str:
    """The address's path; under the name of its host, unless that is `home`."""
    host, _, path = uri.partition("://")[2].partition("/")
    if host == home and _PLAIN.fullmatch(path):
        return path
    path, _, query = path.partition("?")
    names = [unquote(name) for name in path.split("/")]
    safe = [name_in_mirror(name) for name in names[:-1]] + [name_in_mirror(names[-1] or "index")]
    place = "/".join(safe if host == home else [name_in_mirror(host.rpartition("@")[2]), *safe])
    if len(safe) > DEEPEST or len(place.encode()) > LONGEST_PATH:
        return set_apart(safe[-1], uri)
    return place if safe == names and not query else set_apart(place, uri)


def place_of_record(identifier: str) -> str:
    return name_in_mirror(identifier) + ".xml"


def set_apart(place: str, uri: str) -> str:
    """The same place, with a mark of its own before any extension."""
    mark = hashlib.sha256(uri.encode(errors="replace")).hexdigest()[:12]
    extension = re.search(r"(\.\w{1,8})?$", place)
    assert extension
    return f"{place[: extension.start()]}~{mark}{extension[0]}"


def name_in_mirror(text: str) -> str:
    return safe_name(text, LONGEST_NAME) or "_"
