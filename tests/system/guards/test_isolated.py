import pytest

from tests.system.guards.isolated_api import EXAMPLES, schemathesis
from tests.system.guards.isolation import run_isolated


@pytest.mark.timeout(0 if EXAMPLES else 600)
def test_the_api_has_no_server_error(tmp_path):
    schemathesis()  # installed while there is a network
    run_isolated("isolated_api.py", tmp_path)


def test_no_feature_dials_a_closed_address(tmp_path):
    run_isolated("isolated_canary.py", tmp_path)
