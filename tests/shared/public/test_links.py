import pytest

from accessio.shared.errors import BadInput
from accessio.shared.public.arks import ark_of, check_character, named_by
from accessio.shared.public.links import public_link
from accessio.shared.public.settings import PublicSettings
from accessio.shared.settings import Settings

OWN = PublicSettings(ark_naan="99999")
ARK = ark_of(OWN, 12)


def test_the_check_character_is_noids():
    assert check_character("13030/xf93gt2") == "q"


@pytest.mark.parametrize(
    ("written", "named"),
    [
        (ARK, (12, None)),
        (ARK.replace("ark:", "ARK:/") + ".", (12, None)),
        (ARK.replace("000", "00-0") + ".v3", (12, 3)),
        (ARK.replace("12", "21"), None),
        (ARK.replace("99999", "12345"), None),
        ("ark:99999/x1", None),
    ],
)
def test_an_ark_is_read_as_people_write_it(written, named):
    assert named_by(OWN, written) == named


@pytest.mark.parametrize(
    ("naan", "pattern", "record", "version"),
    [
        ("", "", "//a.example/published/records/12.html", "/12/versions/2.html"),
        ("99999", "", f"//a.example/{ARK}", f"//a.example/{ARK}.v2"),
        ("99999", "https://n2t.net/{ark}", f"//n2t.net/{ARK}", f"//n2t.net/{ARK}.v2"),
        ("", "https://purl.example/d{id}", "//purl.example/d12", "/12/versions/2.html"),
    ],
)
def test_the_link_follows_the_settings(monkeypatch, naan, pattern, record, version):
    monkeypatch.setenv("ACCESSIO_ARK_NAAN", naan)
    monkeypatch.setenv("ACCESSIO_PERSISTENT_URL", pattern)
    settings = Settings(public_url="https://a.example/")
    assert public_link(settings, 12, base="http://other/") == f"https:{record}"
    assert public_link(settings, 12, version=2).endswith(version)


@pytest.mark.parametrize("pattern", ["https://purl.example/", "https://n2t.net/{ark}"])
def test_a_pattern_that_would_give_every_record_one_link_is_refused(monkeypatch, pattern):
    monkeypatch.setenv("ACCESSIO_PERSISTENT_URL", pattern)
    with pytest.raises(BadInput, match="ACCESSIO_PERSISTENT_URL needs"):
        Settings().of(PublicSettings)
