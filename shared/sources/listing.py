"""Where a source's rows come from: a sitemap, a feed or a paged JSON API."""

import re
from typing import Any, Literal, Self, TypeVar
from urllib.parse import unquote

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializationInfo,
    ValidationError,
    field_serializer,
    field_validator,
    model_validator,
)

from accessio.shared.errors import BadInput
from accessio.shared.fetching.urls import redacted, resolve
from accessio.shared.html.selectors import compile_selector
from accessio.shared.sources.address_secrets import MASK
from accessio.shared.sources.credentials import Credentials, lift_secrets
from accessio.shared.sources.web_scraper import Sitemap, read_sitemap, start_urls

FEED_COLUMNS = ("title", "link", "date", "authors", "summary", "content", "enclosure")
# `model_dump(context=WITH_SECRETS)` is for storing a source, and for nothing else.
WITH_SECRETS = {"secrets": True}


class Api(BaseModel):
    """A JSON API. What is left out is taken from the shape of its answer."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str = Field(description="The address of the first page.")
    items: str | None = Field(None, description="Dotted path to the list of items.")
    next: str | None = Field(None, description="Dotted path to the next address or cursor.")
    cursor: str | None = Field(None, description="Query parameter that takes the value of 'next'.")
    page: str | None = Field(None, description="Query parameter that counts pages.")
    offset: str | None = Field(None, description="Query parameter that counts items.")

    @model_validator(mode="after")
    def _one_way_of_paging(self) -> Self:
        if sum(map(bool, (self.next, self.page, self.offset))) > 1:
            raise ValueError("give only one of 'next', 'page' and 'offset'")
        if self.cursor and not self.next:
            raise ValueError("'cursor' needs 'next', the path to the cursor in the answer")
        if self.page and not re.search(rf"[?&]{re.escape(self.page)}=\d", unquote(self.url)):
            raise ValueError(
                f"'url' must show where counting starts: {self.page}=0 or {self.page}=1"
            )
        return self


class Listing(BaseModel):
    """None of it is needed by a source whose rows come by webhook or upload."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    sitemap: dict[str, Any] | None = Field(None, description="A Web Scraper sitemap.")
    browser: Literal["auto", "always", "never"] = Field(
        "auto", description="When a sitemap's pages are opened in Chromium."
    )
    feed: str | None = Field(None, description="The address of an RSS or Atom feed.")
    feed_link: str | None = Field(None, description="Selector of the document inside an entry.")
    api: Api | None = Field(None, description="A paged JSON API.")
    headers: dict[str, str] = Field({}, repr=False, description="Secret request headers.")
    keys: dict[str, str] = Field({}, repr=False, description="Secret query parameters.")

    @property
    def has_listing(self) -> bool:
        return self.sitemap is not None or self.feed is not None or self.api is not None

    @property
    def start_urls(self) -> list[str]:
        """As written: a range is one address."""
        if self.sitemap is not None:
            return start_urls(self.sitemap)
        return [self.feed] if self.feed else [self.api.url] if self.api else []

    @property
    def credentials(self) -> Credentials:
        return Credentials(next(iter(self.start_urls), ""), self.headers, self.keys)

    def columns(self) -> list[str] | None:
        """None when they are not known before a run."""
        if self.sitemap is not None:
            return Sitemap(self.sitemap).columns()
        return list(FEED_COLUMNS) if self.feed else None

    def faults(self) -> list[str]:
        """What must be mended before it can run. With any, the source is a draft."""
        faults = Sitemap(self.sitemap).faults() if self.sitemap is not None else []
        return [f"sitemap: {fault}" for fault in faults] + [
            f"{key}: '{name}' is masked; type its value again"
            for key in ("headers", "keys")
            for name, value in getattr(self, key).items()
            if value == MASK
        ]

    @field_serializer("headers", "keys")
    def _masked(self, secrets: dict[str, str], info: SerializationInfo) -> dict[str, str]:
        return secrets if info.context == WITH_SECRETS else dict.fromkeys(secrets, MASK)

    @field_validator("sitemap", mode="before")
    @classmethod
    def _usable_sitemap(cls, given: Any) -> Any:
        try:
            document = read_sitemap(given) if isinstance(given, str) else given
            if not isinstance(document, dict):
                return document
            Sitemap(document)
        except BadInput as error:
            raise ValueError(str(error)) from None
        # Log-in steps can hold passwords, even when switched off.
        return {key: value for key, value in document.items() if key != "websiteStateSetup"}

    @field_validator("feed_link")
    @classmethod
    def _usable_selector(cls, css: str | None) -> str | None:
        try:
            return css if css and compile_selector(css) else None
        except BadInput as error:
            raise ValueError(str(error)) from None

    @field_validator("api", mode="before")
    @classmethod
    def _bare_address(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    @field_validator("headers", "keys")
    @classmethod
    def _sendable(cls, secrets: dict[str, str]) -> dict[str, str]:
        for number, (name, value) in enumerate(secrets.items(), 1):
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.A):
                raise ValueError(f"name number {number} should be one word, such as X-Api-Key")
            if not value.strip().isprintable():
                raise ValueError(f"the value of '{name}' should be one line of text")
        return {name: value.strip() for name, value in secrets.items()}

    @model_validator(mode="after")
    def _one_listing_on_one_site(self) -> Self:
        if sum(given is not None for given in (self.sitemap, self.feed, self.api)) > 1:
            raise ValueError("give only one of 'sitemap', 'feed' and 'api'")
        if self.feed is not None:
            self.feed = self._lift(_address("feed", self.feed))
        elif self.api is not None:
            self.api.url = self._lift(_address("api", self.api.url))
        elif self.sitemap is not None:
            urls = [self._lift(url) for url in self.start_urls]
            if urls != self.start_urls:
                self.sitemap.pop("startUrls", None)
                self.sitemap["startUrl"] = urls
        if (credentials := self.credentials) and not self.faults():
            if not self.start_urls or (self.keys and not self.has_listing):
                raise ValueError("'headers' and 'keys' need a sitemap, feed or API to be sent to")
            if not all(map(credentials.belong_to, self.start_urls)):
                raise ValueError("with headers or keys, all start addresses must be on one host")
        return self

    def _lift(self, url: str) -> str:
        found = lift_secrets(url)
        self.headers, self.keys = self.headers | found.headers, self.keys | found.keys
        return found.home


def listing_of_sitemap(text: str, name: str) -> Listing:
    """A listing from the text of an exported sitemap. `name` is that of its file."""
    try:
        return Listing.model_validate({"sitemap": text})
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise BadInput(f"{name}: {cause}{'' if cause.endswith(('.', '?')) else '.'}") from None


AnyListing = TypeVar("AnyListing", bound=Listing)


def keep_headers_and_keys(edited: AnyListing, stored: Listing | None) -> AnyListing:
    """`edited`, with the stored value of each secret that was left masked.

    Not if the site changed: whoever may edit a source could then send its keys anywhere.
    """
    kept = {}
    for key in ("headers", "keys"):
        kept[key] = secrets = dict(getattr(edited, key))
        for name in [name for name, value in secrets.items() if value == MASK]:
            if stored is None or name not in getattr(stored, key):
                raise BadInput(f"{key}: '{name}' is masked and no value is stored. Type it again.")
            if not all(map(stored.credentials.belong_to, edited.start_urls)):
                raise BadInput(f"{key}: the site has changed, so type the value of '{name}' again.")
            secrets[name] = getattr(stored, key)[name]
    return edited.model_copy(update=kept)


def _address(key: str, text: str) -> str:
    if not resolve(text.strip()):
        raise ValueError(f"{key}: {redacted(text)!r} is not an http or https address")
    return text.strip()
