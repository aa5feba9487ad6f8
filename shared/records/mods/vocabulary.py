"""The elements, attributes and closed lists of MODS 3.8."""

import re
from dataclasses import dataclass, field
from typing import Literal

NAMESPACE = "http://www.loc.gov/mods/v3"
PREFIXES = {"xlink": "http://www.w3.org/1999/xlink", "xml": "http://www.w3.org/XML/1998/namespace"}

# What a value may be: any text, a kind in `_FORMS`, or one of a closed list.
Values = str | tuple[str, ...]

_URI_TEXT = r"(?:[^%#\[\]]|%[0-9A-Fa-f]{2})*"
_URI_START = (
    r"(?:(?:[A-Za-z][A-Za-z0-9+.-]*:)?//(?:[\w.~:+-]*@)?(?:[\w.~+-]*|\[[0-9A-Fa-f:.]+\])"
    r"(?::[0-9]{1,5})?(?=[/?#]|$)|[A-Za-z][A-Za-z0-9+.-]*:(?!//)|(?!//)(?![^/?#]*:))"
)
_FORMS = {
    "an address": re.compile(rf"(?!\s){_URI_START}{_URI_TEXT}(?:#{_URI_TEXT})?"),
    "a whole number": re.compile(r"[+-]?[0-9]{1,18}"),
    "a number above 0": re.compile(r"0{0,5}[1-9][0-9]{0,17}"),
    "a language tag": re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*"),
    "an XML name": re.compile(r"[A-Za-z_][A-Za-z0-9._-]*"),
}
URI, _INTEGER, _POSITIVE, _LANGUAGE_TAG, XML_NAME = _FORMS


def allows(values: Values, text: str) -> bool:
    if isinstance(values, tuple):
        return text in values
    return values not in _FORMS or bool(_FORMS[values].fullmatch(text))


def expected(values: Values) -> str:
    return f"one of: {', '.join(values)}" if isinstance(values, tuple) else values


@dataclass(eq=False)
class Kind:
    """What one element may hold."""

    attributes: dict[str, Values] = field(default_factory=dict)
    values: Values = "text"
    children: dict[str, "Kind"] = field(default_factory=dict)
    ordered: bool = False  # children come in the order listed
    once: tuple[str, ...] = ()
    needs: str | None = None
    content: Literal["text", "elements", "anything"] = "text"
    may_be_empty: bool = False


_GROUPS: dict[str, dict[str, Values]] = {
    "LANG": {
        "lang": "text",
        "xml:lang": _LANGUAGE_TAG,
        "script": "text",
        "transliteration": "text",
    },
    "AUTH": {"authority": "text", "authorityURI": URI, "valueURI": URI},
    "ID": {"ID": XML_NAME, "IDREF": XML_NAME},
    "LINK": {
        "xlink:type": ("simple",),
        "xlink:href": URI,
        "xlink:role": "text",
        "xlink:arcrole": "text",
        "xlink:title": "text",
        "xlink:show": ("new", "replace", "embed", "other", "none"),
        "xlink:actuate": ("onLoad", "onRequest", "other", "none"),
    },
    "ALT": {"altFormat": URI, "contentType": "text"},
    "DATE": {
        "encoding": ("w3cdtf", "iso8601", "marc", "temper", "edtf"),
        "qualifier": ("approximate", "inferred", "questionable"),
        "point": ("start", "end"),
        "keyDate": ("yes",),
        "calendar": "text",
    },
    "usage": {"usage": ("primary",)},
    "supplied": {"supplied": ("yes",)},
    "shareable": {"shareable": ("no",)},
}
_GROUPS["TOP"] = {"displayLabel": "text", "altRepGroup": "text", **_GROUPS["ID"]}


def _attributes(names: str, more: dict[str, Values]) -> dict[str, Values]:
    found: dict[str, Values] = {}
    for name in names.split():
        found |= _GROUPS.get(name) or {name: URI if name.endswith("URI") else "text"}
    return found | more


def _text(names: str = "", **closed: Values) -> Kind:
    return Kind(_attributes(f"LANG {names}", closed))


def _holding(children: dict[str, Kind], names: str = "", **closed: Values) -> Kind:
    return Kind(_attributes(names, closed), children=children, content="elements")


def _optional(kind: Kind) -> Kind:
    kind.may_be_empty = True
    return kind


def _in_order(kind: Kind, once: str = "", needs: str | None = None) -> Kind:
    kind.ordered, kind.once, kind.needs = True, tuple(once.split()), needs
    kind.may_be_empty = needs is None
    return kind


def _each(names: str, kind: Kind) -> dict[str, Kind]:
    return dict.fromkeys(names.split(), kind)


_PLAIN, _TERM, _DATE = _text(), _text("AUTH"), _text("DATE")
_CODED = _text("AUTH", type=("code", "text"))
_EXTENSION = Kind(_attributes("displayLabel type ID", {}), content="anything")
_IDENTIFIER = _text("TOP type typeURI", invalid=("yes",))
_NOTE = _text("TOP type typeURI LINK")
_GENRE = _text("AUTH TOP type usage")
_FORM = _text("AUTH type")
_SUMMARY = _text("TOP type LINK shareable ALT")
_NAME_TYPES = ("personal", "corporate", "conference", "family")
_NAME_PARTS = {
    "namePart": _text(type=("date", "family", "given", "termsOfAddress")),
    **_each("displayForm description", _PLAIN),
    "affiliation": _TERM,
    "role": _holding({"roleTerm": _CODED}),
    "nameIdentifier": _IDENTIFIER,
}
_OTHER_NAME = _optional(_holding(_NAME_PARTS, "LINK LANG displayLabel altType"))
_NAME = _optional(
    _holding(
        {**_NAME_PARTS, "alternativeName": _OTHER_NAME, "etal": _PLAIN},
        "TOP AUTH LINK LANG nameTitleGroup usage supplied",
        type=_NAME_TYPES,
    )
)
# `etal` comes first in a name, once, and only these may follow it.
AFTER_ETAL = ("affiliation", "role", "description")
_TITLE_PARTS = {
    "nonSort": Kind({**_GROUPS["LANG"], "xml:space": ("default", "preserve")}),
    **_each("title subTitle partNumber partName", _PLAIN),
}
_TITLE_TYPES = ("abbreviated", "translated", "alternative", "uniform")
_OTHER_TYPE = "otherType otherTypeAuth otherTypeAuthURI otherTypeURI"
_LANGUAGE = _in_order(
    _holding(_each("languageTerm scriptTerm", _CODED), "TOP LANG objectPart usage"),
    needs="languageTerm",
)
_CARTOGRAPHICS = _in_order(
    _holding(
        {**_each("scale projection coordinates", _PLAIN), "cartographicExtension": _EXTENSION},
        "AUTH",
    ),
    once="scale projection",
)
_COPY = {
    "form": _FORM,
    **_each("subLocation shelfLocator electronicLocator", _PLAIN),
    "note": _text("displayLabel type LINK ID"),
    "enumerationAndChronology": _text(unitType=("1", "2", "3")),
    "itemIdentifier": _text("type"),
}
_URL_CHOICES: dict[str, Values] = {
    "access": ("preview", "raw object", "object in context"),
    "usage": ("primary display", "primary"),
}
_LOCATION = {
    "physicalLocation": _text("AUTH LINK displayLabel type"),
    "shelfLocator": _PLAIN,
    "url": Kind(_attributes("dateLastAccessed displayLabel note", _URL_CHOICES), URI),
    "holdingSimple": _holding({"copyInformation": _in_order(_holding(_COPY), once="form")}),
    "holdingExternal": _EXTENSION,
}
_PLACE = {"placeTerm": _CODED, "placeIdentifier": Kind(values=URI), "cartographics": _CARTOGRAPHICS}
_ISSUANCE = "continuing|monographic|single unit|multipart monograph|serial|integrating resource"
_ORIGIN = {
    "place": _holding(_PLACE, "supplied"),
    "publisher": _text("AUTH supplied"),
    **_each("dateIssued dateCreated dateCaptured dateValid dateModified copyrightDate", _DATE),
    "dateOther": _text("DATE type"),
    "displayDate": Kind(),
    "edition": _text("supplied"),
    "issuance": Kind(values=tuple(_ISSUANCE.split("|"))),
    "frequency": _TERM,
    "agent": _NAME,
}
_PAGES = {"start": _PLAIN, "end": _PLAIN, "total": Kind(values=_POSITIVE), "list": _PLAIN}
_PART = {
    "detail": _holding(_each("number caption title", _PLAIN), "type", level=_POSITIVE),
    "extent": _in_order(_holding(_PAGES, "unit"), once="start end total list"),
    "date": _DATE,
    "text": _text("displayLabel type LINK"),
}
_DIGITAL = ("born digital", "reformatted digital", "digitized microfilm", "digitized other analog")
_PHYSICAL = {
    "form": _FORM,
    "reformattingQuality": Kind(values=("access", "preservation", "replacement")),
    "internetMediaType": _PLAIN,
    "extent": _text("supplied unit"),
    "digitalOrigin": Kind(values=_DIGITAL),
    "note": _text("displayLabel type typeURI LINK ID"),
}
_RECORD = {
    **_each("recordContentSource descriptionStandard", _TERM),
    **_each("recordCreationDate recordChangeDate", _DATE),
    "recordIdentifier": _text("source"),
    "languageOfCataloging": _LANGUAGE,
    "recordOrigin": _PLAIN,
    "recordInfoNote": _NOTE,
}
_REGIONS = {
    **_each(
        "extraTerrestrialArea continent country territory county city island",
        _text("AUTH level period"),
    ),
    **{
        name: _text(f"AUTH level period {name}Type")
        for name in ("area", "region", "state", "citySection")
    },
    "province": _PLAIN,
}
_SUBJECT = {
    **_each("topic geographic geographicCode occupation", _TERM),
    "temporal": _text("DATE AUTH"),
    "titleInfo": _optional(
        _holding(_TITLE_PARTS, f"ID AUTH LINK LANG displayLabel {_OTHER_TYPE}", type=_TITLE_TYPES)
    ),
    "name": _optional(_holding(_NAME_PARTS, "ID AUTH LINK LANG displayLabel", type=_NAME_TYPES)),
    "hierarchicalGeographic": _holding(_REGIONS, "AUTH"),
    "cartographics": _CARTOGRAPHICS,
    "genre": _GENRE,
}
_TOP_LEVEL = {
    "titleInfo": _optional(
        _holding(
            _TITLE_PARTS,
            f"TOP AUTH LINK LANG ALT supplied usage nameTitleGroup {_OTHER_TYPE}",
            type=_TITLE_TYPES,
        )
    ),
    "name": _NAME,
    "typeOfResource": _text("AUTH TOP usage", collection=("yes",), manuscript=("yes",)),
    "genre": _GENRE,
    "originInfo": _holding(_ORIGIN, "TOP LANG eventType eventTypeURI"),
    "language": _LANGUAGE,
    "physicalDescription": _holding(_PHYSICAL, "TOP LANG"),
    **_each("abstract tableOfContents", _SUMMARY),
    "targetAudience": _text("AUTH TOP"),
    "note": _NOTE,
    "subject": _optional(_holding(_SUBJECT, "TOP AUTH LANG LINK usage")),
    "classification": _text("AUTH TOP edition usage generator"),
    "identifier": _IDENTIFIER,
    "location": _in_order(_holding(_LOCATION, "TOP LANG"), once="holdingSimple holdingExternal"),
    "accessCondition": Kind(_attributes("TOP type LINK LANG ALT AUTH", {}), content="anything"),
    "part": _optional(_holding(_PART, "TOP LANG type", order=_INTEGER)),
    "extension": _EXTENSION,
    "recordInfo": _holding(_RECORD, "TOP LANG usage"),
}
_RELATIONS = (
    "preceding succeeding original host constituent series otherVersion otherFormat "
    "isReferencedBy references reviewOf"
)
_TOP_LEVEL["relatedItem"] = _optional(
    _holding(_TOP_LEVEL, f"displayLabel LINK ID {_OTHER_TYPE}", type=tuple(_RELATIONS.split()))
)

MODS = _holding(_TOP_LEVEL, "ID", version=tuple(f"3.{minor}" for minor in range(9)))
