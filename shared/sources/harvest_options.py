"""The `harvest` key of a source: which repository, and what part of it."""

import re
from datetime import date
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from accessio.shared.errors import BadInput
from accessio.shared.text.dates import parse_date
from accessio.shared.text.w3c_time import parse_time, window


class HarvestOptions(BaseModel):
    """A ResourceSync or OAI-PMH repository whose MODS or Dublin Core records are taken in."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, populate_by_name=True)

    url: str = Field(description="Any address of the repository.")
    format: str | None = Field(None, description="OAI-PMH metadata prefix; MODS where offered.")
    sets: list[str] = Field([], description="OAI-PMH sets; all records by default.")
    since: str | None = Field(None, alias="from", description="Earliest OAI-PMH datestamp.")
    until: str | None = Field(None, description="Latest OAI-PMH datestamp.")
    dumps: bool = Field(True, description="Whether ResourceSync dumps are used where offered.")
    files: bool = Field(True, description="Whether the PDF that a record names is fetched.")

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {"url": given} if isinstance(given, str) else given
        spelt = {"set": "sets", "metadataPrefix": "format"}
        return {spelt.get(key, key): value for key, value in given.items() if value is not None}

    @field_validator("url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        if not re.match(r"(?i)https?://[^\s/]", url.strip()):
            raise ValueError("it should be an address that begins with https:// or http://")
        return url.strip()

    @field_validator("sets", mode="before")
    @classmethod
    def _one_or_many(cls, sets: Any) -> Any:
        return sets if isinstance(sets, list) else re.findall(r"[^\s,]+", str(sets))

    @field_validator("since", "until", mode="before")
    @classmethod
    def _date_as_text(cls, value: Any) -> Any:
        if isinstance(value, str) and parse_time(value) is None:
            read = parse_date(value)
            return read.iso if read and read.day and not read.doubtful else value
        return value.isoformat() if isinstance(value, date) else value

    @model_validator(mode="after")
    def _valid_window(self) -> Self:
        try:
            window(self.since, self.until)
        except BadInput as error:
            raise ValueError(str(error)) from None
        return self
