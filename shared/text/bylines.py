"""A byline in plain punctuation, without what stands in it beside the names."""

import html
import re

_CJK = "\u3040-\u9fff\uac00-\ud7a3"
_PUNCTUATION = str.maketrans(
    dict.fromkeys("，،፣՝", ", ")
    | dict.fromkeys("、､；؛፤／｜⁏∙⋅", "; ")
    | {"＆": " & ", "（": " (", "）": ")", "：": ": ", "\xa0": " ", "\u3000": " ", "\u2009": " "}
)
_AND_OTHERS = re.compile(
    r",? [\[(]?(?:(?i:et\.? ?al(?:ii|ia)?|(?:and|&) (?:\d+ )?(?:others|more|colleagues)|und andere"
    r"|et (?:autres|coll)|y (?:otros|cols)|e (?:outros|altri)|и др|та ін|ve diğerleri|وآخرون)"
    # In capitals these would be initials.
    r"|u\. ?a|e\. ?a|m\. ?fl|i in|a kol|ym|vd|κ\. ?ά)\.?[\])]?(?!\w)"
    rf"|(?<=[{_CJK}]{{2}}) ?(?:等|ほか|他| 외)(?:著|編|编)?$"
)
_SIGNS = r"[*∗†‡§¶✉⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠᵍ]"
_SIGN_MARKS = re.compile(rf"{_SIGNS}(?:[,˒]?{_SIGNS})*| ?[(\[]\d\d?(?:, ?\d\d?)*[)\]]")
_NAME_ENDS = r"(?= ?(?:[,;|\n]|$)| (?:and|&|und|et) )"
_JOINED_MARKS = re.compile(r"(?<=[^\W\d_A-Z])\d\d?(?:, ?\d\d?\b|,[a-h]\b){0,9}\b")
# Alone, such a mark may be part of a name, as in "Region 9".
_LOOSE_MARKS = re.compile(
    rf"(?<=[^\W\d_]{{2}})(?: ?\d\d?| [a-h])(?:, ?(?:\d\d?|[a-h])\b){{0,9}}{_NAME_ENDS}"
)
_CAPITALISED = r"[^\W\d_a-zа-яα-ω][\w.'’-]{0,30}"
_PERSON = rf"{_CAPITALISED} (?:(?:{_CAPITALISED}|van|de[nr]?|d[aio]s?) ){{0,3}}{_CAPITALISED}"
# These are also words within names, so they separate only what looks like two people.
_OTHER_ANDS = re.compile(
    rf"((?:^|, ){_PERSON}) (?:en?|i|a|och|og|ja|ve|és|și|dan|и|і|та|και|و|/) (?={_PERSON}$)"
)
_CJK_LIST = re.compile(
    rf"[{_CJK} ]{{2,9}}(?:,[{_CJK} ]{{2,9}}){{2,}}|[가-힣]{{3}}, ?[가-힣]{{2,4}}"
)


def plain_byline(byline: str) -> str:
    if "&" in byline:  # the semicolon of "&amp;" separates nothing
        byline = re.sub(r"&#?\w{2,8};", lambda entity: html.unescape(entity[0]), byline)
    byline = re.sub(rf"(?<=[{_CJK}])，", ";", byline)
    byline = re.sub("  +", " ", byline.translate(_PUNCTUATION))
    byline = _JOINED_MARKS.sub("", _SIGN_MARKS.sub("", _AND_OTHERS.sub("", byline)))
    marks = _LOOSE_MARKS.findall(byline)
    if len(marks) > 1 or any("," in mark for mark in marks):
        byline = _LOOSE_MARKS.sub("", byline)
    return byline.replace(",", ";") if _CJK_LIST.fullmatch(byline) else byline


def with_english_and(entry: str) -> str:
    return _OTHER_ANDS.sub(r"\1 and ", entry)
