"""The store as a bucket: `s3://[KEY:SECRET@]BUCKET[/PREFIX][?endpoint=URL&region=NAME]`."""

import asyncio
import logging
import os
import re
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx
import obstore.store
from obstore import exceptions

from accessio.shared.errors import BadInput, NotFound, Unavailable
from accessio.shared.processes.batching import each_at_once
from accessio.shared.storage.store import Store, check_key

T = TypeVar("T")
Bucket = obstore.store.S3Store

log = logging.getLogger(__name__)

# A file is sent in parts of this size, so memory holds a few of them and never the file.
PART_BYTES = 8 << 20
PARTS_AT_A_TIME = 3
MOST_PARTS = 10_000
UPLOADS_AT_A_TIME = 16
LONGEST_KEY_BYTES = 1024

_FORM = "Write an S3 address as s3://KEY:SECRET@BUCKET?endpoint=URL&region=NAME"
# Amazon answers 301 with no Location, or 400 with the region. The client shows no headers.
_ELSEWHERE = re.compile(
    r"<Region>[\w-]+</Region>|redirect without LOCATION|<Code>PermanentRedirect<"
)
_MEDIA_TYPES = {".pdf": "application/pdf", ".xml": "application/xml", ".json": "application/json"}
_CREDENTIAL_VARIABLES = (
    "AWS_ACCESS_KEY_ID",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
)


class S3Store(Store):
    def __init__(self, url: str) -> None:
        try:
            self._bucket = _open_bucket(url)
        except ValueError:  # Its text may quote the secret.
            raise BadInput(_FORM) from None
        self._url = url
        self._uploads = asyncio.Semaphore(UPLOADS_AT_A_TIME)
        super().__init__(_private_folder())

    async def put(self, key: str, data: bytes) -> bool:
        return await self._upload(key, data, len(data))

    async def put_many(self, objects: Mapping[str, bytes]) -> None:
        await each_at_once(lambda key: self.put(key, objects[key]), [*objects], UPLOADS_AT_A_TIME)

    async def put_file(self, key: str, path: Path) -> bool:
        return await self._upload(key, path, path.stat().st_size)

    async def replace_file(self, key: str, path: Path) -> None:
        await self._upload(key, path, path.stat().st_size, replace=True)

    async def stream(
        self, key: str, start: int = 0, end: int | None = None
    ) -> AsyncIterator[bytes]:
        options: Any = {}
        if start or end is not None:
            # S3 refuses a range that holds no byte.
            size = await self.size(key)
            if size is not None:
                end = size if end is None else min(end, size)
                if start >= end:
                    return
                options["range"] = (start, end)
        with _failures(key):
            answer = await self._ask(lambda b: b.get_async(_checked(key), options=options))
            async for chunk in answer.stream(min_chunk_size=1 << 20):
                yield bytes(chunk)

    @asynccontextmanager
    async def local(self, key: str) -> AsyncIterator[Path]:
        with self.spool() as path:
            await self.download(key, path)
            yield path

    async def size(self, key: str) -> int | None:
        with suppress(NotFound), _failures(key):
            return (await self._ask(lambda bucket: bucket.head_async(_checked(key))))["size"]
        return None

    async def delete(self, key: str) -> None:
        with suppress(NotFound), _failures(key):
            await self._ask(lambda bucket: bucket.delete_async(_checked(key)))

    async def keys(self, folder: str = "") -> AsyncIterator[str]:
        async def begin(bucket: Bucket) -> tuple[Any, Any]:
            pages = bucket.list(folder.strip("/") or None, chunk_size=1000)
            return pages, await anext(pages, None)

        with _failures(None):
            pages, page = await self._ask(begin)
            while page is not None:
                for entry in page:
                    yield entry["path"]
                page = await anext(pages, None)

    async def _ask(self, request: Callable[[Bucket], Awaitable[T]]) -> T:
        """If the bucket is in another region, this request and all later ones go there."""
        asked = self._bucket
        try:
            return await request(asked)
        except exceptions.BaseError as error:
            if not _ELSEWHERE.search(str(error)):
                raise
            if self._bucket is asked:
                if not (region := await _region_of(asked)):
                    raise
                log.info("The S3 bucket is in the region %s", region)
                self._bucket = _open_bucket(self._url, region)
        return await request(self._bucket)

    async def _upload(
        self, key: str, content: bytes | Path, size: int, replace: bool = False
    ) -> bool:
        in_parts = size > PART_BYTES
        # The client cannot make an upload in parts conditional.
        if in_parts and not replace and await self.size(key) is not None:
            return False
        media_type = _MEDIA_TYPES.get(PurePosixPath(key).suffix, "application/octet-stream")
        async with self._uploads:
            with suppress(FileExistsError), _failures(None):
                await self._ask(
                    lambda bucket: bucket.put_async(
                        _checked(key),
                        content,
                        attributes={"Content-Type": media_type},
                        mode="overwrite" if in_parts or replace else "create",
                        use_multipart=in_parts,
                        chunk_size=max(PART_BYTES, size // MOST_PARTS + 1),
                        max_concurrency=PARTS_AT_A_TIME,
                    )
                )
                return True
        return False


def _private_folder() -> Path:
    folder = Path(tempfile.gettempdir(), f"accessio-spool-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise BadInput(f"{folder} belongs to another user. Remove it, or set TMPDIR.")
    return folder


def _checked(key: str) -> str:
    if len(key.encode()) > LONGEST_KEY_BYTES or re.search(r"[\0-\x1f\x7f]", key):
        raise BadInput(f"{key[:200]!r} cannot name a file in S3")
    return check_key(key)


@contextmanager
def _failures(sought: str | None) -> Iterator[None]:
    """`sought` is a key that may be missing. Without one, only the bucket can be."""
    try:
        yield
    except exceptions.AlreadyExistsError as error:
        # A 409 means that another write is under way, and that one may yet fail.
        if "ConditionalRequestConflict" in str(error):
            raise Unavailable("The store is busy with the same file") from None
        raise FileExistsError from None
    except (exceptions.BaseError, FileNotFoundError) as error:
        # The client's own text can hold the server's answer, and that the access key.
        code = re.search(r"<Code>(\w+)</Code>|status code: (\d+[\w ]*)(?!.*<Code>)", str(error))
        cause = code[1] or code[2] if code else "it does not answer"
        if _ELSEWHERE.search(str(error)):
            cause = (
                "the bucket is in another region. Correct `region` and `endpoint` in its address"
            )
        missing = isinstance(error, exceptions.NotFoundError | FileNotFoundError)
        if missing and sought and cause != "NoSuchBucket":
            raise NotFound(f"The store has no {sought}") from None
        raise Unavailable(f"The S3 store cannot be used: {cause}") from None


async def _region_of(bucket: Bucket) -> str | None:
    """Amazon tells anyone who asks, whatever the answer's status."""
    config = bucket.config
    named = (config.get("endpoint"), *map(os.environ.get, ("AWS_ENDPOINT_URL", "AWS_ENDPOINT")))
    server = next(filter(None, named), "https://s3.amazonaws.com")
    with suppress(httpx.HTTPError):
        async with httpx.AsyncClient(timeout=15) as client:
            answer = await client.head(f"{server.rstrip('/')}/{config['bucket']}")
        region: str = answer.headers.get("x-amz-bucket-region", "")
        return region if re.fullmatch(r"[a-z0-9-]{1,40}", region) else None
    return None


def _open_bucket(url: str, region: str | None = None) -> Bucket:
    parts = urlsplit(url)
    config: Any = dict(parse_qsl(parts.query))
    if not parts.hostname or not config.keys() <= {"endpoint", "region", "credentials"}:
        raise BadInput(_FORM)
    if "@" in parts.path:
        raise BadInput("In an S3 address, write a / in the secret as %2F")
    # The client would take these, and panic at its first request.
    named = "".join([unquote(parts.username or ""), parts.hostname, *config.values()])
    if re.search(r'[\0- \x7f"<>`]', named):
        raise BadInput(_FORM)
    if "endpoint" in config:
        server = urlsplit(config["endpoint"])
        if server.scheme not in ("http", "https") or not server.hostname or server.port == 0:
            raise BadInput("The endpoint in an S3 address must begin with https:// or http://")
    from_instance = config.pop("credentials", None) == "instance"
    if parts.username:
        config["access_key_id"] = unquote(parts.username)
        config["secret_access_key"] = unquote(parts.password or "")
    elif not from_instance and not any(map(os.environ.get, _CREDENTIAL_VARIABLES)):
        # Left alone, the client would look for a cloud's metadata server and time out.
        raise BadInput(
            "The S3 store has no credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
            "or add ?credentials=instance to its address to use this machine's role."
        )
    if region:
        config["region"] = region
    return Bucket(
        parts.hostname,
        prefix=unquote(parts.path).strip("/") or None,
        config=config | {"checksum_algorithm": "SHA256"},
        # A stalled transfer ends soon; a long one that keeps moving does not.
        client_options={"allow_http": True, "timeout": "1d", "read_timeout": "120s"},
        # The outbox does the patient retrying.
        retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=15)},
    )
