"""The pick-lists of a description. Each maps what is stored to what staff read."""

# MARC's relator terms, by their codes.
ROLES = {
    "aut": "author",
    "cre": "creator",
    "edt": "editor",
    "isb": "issuing body",
    "com": "compiler",
    "ctb": "contributor",
    "fnd": "funder",
    "ill": "illustrator",
    "pht": "photographer",
    "pbl": "publisher",
    "res": "researcher",
    "spk": "speaker",
    "spn": "sponsor",
    "ths": "thesis advisor",
    "trl": "translator",
}

_LANGUAGES = """
    ara:Arabic arm:Armenian ben:Bengali bul:Bulgarian cat:Catalan chi:Chinese hrv:Croatian
    cze:Czech dan:Danish dut:Dutch eng:English est:Estonian fin:Finnish fre:French ger:German
    gre:Greek hat:Haitian haw:Hawaiian heb:Hebrew hin:Hindi hmn:Hmong hun:Hungarian ice:Icelandic
    ind:Indonesian gle:Irish ita:Italian jpn:Japanese kor:Korean lat:Latin lav:Latvian
    lit:Lithuanian mao:Maori nav:Navajo nor:Norwegian per:Persian pol:Polish por:Portuguese
    rum:Romanian rus:Russian srp:Serbian slo:Slovak slv:Slovenian som:Somali spa:Spanish
    swa:Swahili swe:Swedish tgl:Tagalog tha:Thai tur:Turkish ukr:Ukrainian urd:Urdu vie:Vietnamese
    wel:Welsh
"""
LANGUAGES = {entry[:3]: entry[4:] for entry in _LANGUAGES.split()}

GENRES = {
    genre: genre.capitalize()
    for genre in (
        *("annual reports", "articles", "bibliographies", "books", "budgets", "bulletins"),
        *("conference papers", "data sets", "directories", "fact sheets", "handbooks"),
        *("hearings", "legislation", "maps", "minutes", "newsletters", "periodicals"),
        *("policy briefs", "presentations", "press releases", "reports", "speeches"),
        *("statistics", "technical reports", "theses", "working papers"),
    )
}

_STATEMENT = "http://rightsstatements.org/vocab/{}/1.0/".format
_LICENCE = "https://creativecommons.org/licenses/{}/4.0/".format
RIGHTS = {
    _STATEMENT("InC"): "In Copyright",
    _STATEMENT("InC-EDU"): "In Copyright - Educational Use Permitted",
    _STATEMENT("InC-NC"): "In Copyright - Non-Commercial Use Permitted",
    _STATEMENT("InC-RUU"): "In Copyright - Rights-holder(s) Unlocatable or Unidentifiable",
    _STATEMENT("InC-OW-EU"): "In Copyright - EU Orphan Work",
    _STATEMENT("NoC-US"): "No Copyright - United States",
    _STATEMENT("NoC-CR"): "No Copyright - Contractual Restrictions",
    _STATEMENT("NoC-NC"): "No Copyright - Non-Commercial Use Only",
    _STATEMENT("NoC-OKLR"): "No Copyright - Other Known Legal Restrictions",
    _STATEMENT("NKC"): "No Known Copyright",
    _STATEMENT("CNE"): "Copyright Not Evaluated",
    _STATEMENT("UND"): "Copyright Undetermined",
    **{
        _LICENCE(kind): f"CC {kind.upper()} 4.0"
        for kind in ("by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd")
    },
    "https://creativecommons.org/publicdomain/zero/1.0/": "CC0 1.0",
    "https://creativecommons.org/publicdomain/mark/1.0/": "Public Domain Mark 1.0",
}
