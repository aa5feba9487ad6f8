"""How a holding is looked up, and what ties it to the publication that it stands for."""

from urllib.parse import unquote

from accessio.shared.db.tables import short_hash


def is_address(value: str) -> bool:
    return value.strip().lower().startswith(("http://", "https://"))


def holding_hash(value: str) -> str:
    value = value.strip()
    if is_address(value):
        host, _, path = value.partition("://")[2].partition("#")[0].partition("/")
        return short_hash("address", host.lower(), unquote(path))
    name = value.replace("\\", "/").rpartition("/")[2]
    return short_hash("name", name.casefold().removesuffix(".pdf"))


def address_mark(date: str) -> str:
    return short_hash(date)


def name_mark(source_id: str, key: str, date: str) -> str:
    return short_hash(source_id, key, date)
