from urllib.parse import quote

import pytest

from accessio.shared.public.address_keys import address_keys, addresses_in, readings

HELD = "https://www.stats.example/files/Annual%20report_(2023).pdf?lang=en&v=2"


def leads_there(pasted):
    return address_keys(HELD)[0] in {address_keys(url)[0] for url in readings(pasted)}


@pytest.mark.parametrize(
    "pasted",
    [
        HELD.replace("https://www.", ""),
        HELD.replace("https", "HTTP").replace(".example", ".EXAMPLE:80").replace("%20", " "),
        HELD.replace("lang=en&v=2", "utm_source=mail&v=2&amp;lang=en#page=4"),
        HELD.replace("/files/", "//files/\r\n  ").replace(".pdf", ".pdf;jsessionid=A1"),
        f" <{HELD}>. ",
        quote(HELD, safe=""),
        f"https://web.archive.org/web/20200101000000id_/{HELD.replace('//', '/')}",
        f"https://mail.example/?url={quote(HELD, safe='')}&data=05",
        f"https://proxy.library.example/login?url={HELD}",
    ],
)
def test_an_address_is_known_in_its_usual_variants(pasted):
    assert leads_there(pasted)


@pytest.mark.parametrize(
    "pasted",
    [HELD.replace("v=2", "v=3"), HELD.replace("stats", "other"), "", "http://", "a b", "[::"],
)
def test_another_address_is_not(pasted):
    assert not leads_there(pasted)


def test_a_description_gives_its_own_addresses_and_not_its_journals():
    mods = (
        '<mods><identifier type="doi">10.5555/a</identifier><relatedItem xlink:href="x"/>'
        "<location><url>https://a.example/?a=1&amp;b=2</url></location>"
        "<relatedItem><location><url>https://journal.example/</url></location></relatedItem></mods>"
    )
    assert addresses_in(mods) == {"https://doi.org/10.5555/a", "https://a.example/?a=1&b=2"}
    assert readings("doi:10.5555/a") == ["https://doi.org/10.5555/a"]
