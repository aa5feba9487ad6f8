import pytest

from accessio.shared.sources.cron import checked_zone


def test_an_abbreviation_is_not_taken_for_a_zone_that_is_spelt_like_it():
    with pytest.raises(ValueError, match="Write one such as America"):
        checked_zone("CEST")
