"""MARC's codes for where a work was published, and by which level of government.

A code is given only on evidence. Otherwise it says that this is not known.
"""

import re
from collections.abc import Iterable

# Each code, with the ways in which an imprint writes the place. A state's first is its name.
_STATES = """
    alu Alabama,AL,Ala; aku Alaska,AK; azu Arizona,AZ,Ariz; aru Arkansas,AR,Ark;
    cau California,CA,Calif; cou Colorado,CO,Colo; ctu Connecticut,CT,Conn; deu Delaware,DE,Del;
    flu Florida,FL,Fla; gau Georgia,GA; hiu Hawaii,HI; idu Idaho,ID; ilu Illinois,IL,Ill;
    inu Indiana,IN,Ind; iau Iowa,IA; ksu Kansas,KS,Kan; kyu Kentucky,KY; lau Louisiana,LA;
    meu Maine,ME; mdu Maryland,MD; mau Massachusetts,MA,Mass; miu Michigan,MI,Mich;
    mnu Minnesota,MN,Minn; msu Mississippi,MS,Miss; mou Missouri,MO; mtu Montana,MT,Mont;
    nbu Nebraska,NE,Neb; nvu Nevada,NV,Nev; nhu New Hampshire,NH; nju New Jersey,NJ;
    nmu New Mexico,NM,N Mex; nyu New York,NY; ncu North Carolina,NC; ndu North Dakota,ND,N Dak;
    ohu Ohio,OH; oku Oklahoma,OK,Okla; oru Oregon,OR,Ore; pau Pennsylvania,PA; riu Rhode Island,RI;
    scu South Carolina,SC; sdu South Dakota,SD,S Dak; tnu Tennessee,TN,Tenn; txu Texas,TX,Tex;
    utu Utah,UT; vtu Vermont,VT; vau Virginia,VA; wau Washington,WA,Wash; wvu West Virginia,WV,W Va;
    wiu Wisconsin,WI,Wis; wyu Wyoming,WY,Wyo
"""
_ELSEWHERE = """
    dcu District of Columbia,DC; xxu United States,USA,US; pr Puerto Rico; gu Guam; xxc Canada;
    abc Alberta,Alta; bcc British Columbia,BC; mbc Manitoba; nkc New Brunswick; nsc Nova Scotia;
    onc Ontario,ON,Ont; quc Quebec,Québec,QC; snc Saskatchewan; xxk United Kingdom,UK; enk England;
    stk Scotland; wlk Wales; nik Northern Ireland; ie Ireland; at Australia; nz New Zealand;
    ag Argentina; au Austria; be Belgium; bl Brazil; cc China; cl Chile; dk Denmark; fi Finland;
    fr France; gw Germany; gr Greece; ii India; it Italy; ja Japan; ke Kenya; lu Luxembourg;
    mx Mexico; ne Netherlands,The Netherlands; no Norway; pl Poland; po Portugal; sa South Africa;
    sp Spain; sw Sweden; sz Switzerland
"""
# Only where nothing follows them: there is a London in Ontario, and a Paris in Texas.
_CITIES = """
    dcu Washington,Washington DC; nyu New York City; ilu Chicago; mau Boston; pau Philadelphia;
    cau San Francisco,Los Angeles; onc Ottawa,Toronto; enk London,Oxford; stk Edinburgh; fr Paris;
    be Brussels; sz Geneva,Basel; gw Berlin,Frankfurt am Main; it Rome; au Vienna; sp Madrid;
    ne Amsterdam,The Hague; aca Canberra; ja Tokyo
"""
_FEDERAL_SITES = """
    archives bea bls cbo cdc census cftc commerce congress consumerfinance defense dhs doi dol dot
    ed eia energy epa faa fbi fcc fda fdic federalregister federalreserve fema ftc gao govinfo gpo
    gsa hhs house hud irs justice loc nasa nih nist noaa nps nrc nrel nsf occ osti sba sec senate
    ssa state supremecourt transportation treasury uscourts usda usgs uspto va whitehouse
"""
_FEDERAL_BODY = re.compile(r"United States\. |(U\.S\.|United States) (Department|Government) ")


def _spellings(table: str) -> dict[str, list[str]]:
    entries = (entry.strip().partition(" ") for entry in table.split(";"))
    return {code: names.split(",") for code, _, names in entries}


def _plain(name: str) -> str:
    return "".join(filter(str.isalpha, name)).lower()


def _codes(*tables: str) -> dict[str, str]:
    pairs = (pair for table in tables for pair in _spellings(table).items())
    return {_plain(name): code for code, names in pairs for name in names}


_LARGER, _ALONE = _codes(_STATES, _ELSEWHERE), _codes(_STATES, _ELSEWHERE, _CITIES)
_STATE_NAMES = {names[0] for names in _spellings(_STATES).values()}
_STATE_SITES = {_plain(name) for names in _spellings(_STATES).values() for name in names[:2]}
_STATE_SITES |= {"mass"}


def country_code(place: str) -> str | None:
    """From an imprint such as "Golden, Colo.", or "Ottawa, Ontario, Canada"."""
    first, *larger = map(_plain, re.split("[,(]", place.strip(" ,")))
    if not larger:
        return _ALONE.get(first)
    found = [_LARGER[name] for name in larger if name in _LARGER]
    # A state says more than its country, but Perth, WA is not in the United States.
    if found and found[-1].startswith("xx"):
        return next(code for code in found if len(code) == 3 and code[2] == found[-1][2])
    return found[-1] if found else None


def is_jurisdiction(name: str) -> bool:
    """The United States, or one of them."""
    return name == "United States" or name.removesuffix(" (State)") in _STATE_NAMES


def government_level(bodies: Iterable[str], host: str) -> str:
    """Federal, state, government of an unknown level, or unknown. `host` is the publisher's."""
    for body in bodies:
        jurisdiction, divided, _ = body.partition(". ")
        if _FEDERAL_BODY.match(body):
            return "f"
        if divided and is_jurisdiction(jurisdiction):
            return "s"
    *_, third, site, top = ["", "", *host.lower().split(".")]
    if top == "mil" or (top == "gov" and site in _FEDERAL_SITES.split()):
        return "f"
    if site in _STATE_SITES and (top == "gov" or (top, third) == ("us", "state")):
        return "s"
    return "o" if top == "gov" or (site == "gov" and len(top) == 2) else "u"
