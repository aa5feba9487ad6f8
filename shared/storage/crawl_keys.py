"""What a crawl's files are called in the store."""


def warc_name(crawl_name: str, number: int) -> str:
    return f"{crawl_name}-{number:05}.warc.gz"


def crawl_folder(crawl_name: str) -> str:
    return f"crawls/{crawl_name}"


def pieces_folder(crawl_name: str) -> str:
    return f"crawls/pieces/{crawl_name}"


def warc_key(crawl_name: str, number: int) -> str:
    return f"{crawl_folder(crawl_name)}/warcs/{warc_name(crawl_name, number)}"


def wacz_key(crawl_name: str) -> str:
    return f"{crawl_folder(crawl_name)}/{crawl_name}.wacz"


def crawl_named(key: str) -> str | None:
    """The crawl that a key in `crawls/` belongs to."""
    name, _, rest = key.removeprefix("crawls/").removeprefix("pieces/").partition("/")
    return name if rest else None
