"""The fault run, short."""

from tests.support.installation import eventually
from tests.system.cluster.faults import fault_run
from tests.system.cluster.replicas import Replica


def test_a_cluster_loses_and_repeats_nothing(tmp_path, postgres, rabbitmq, s3):
    fault_run(tmp_path, publications=150, kills=10, seed=1, servers=(postgres, rabbitmq, s3))


def test_an_embedded_installation_loses_and_repeats_nothing(tmp_path):
    fault_run(tmp_path, publications=100, kills=4, seed=1)


def test_a_service_waits_for_its_database_at_the_start(installation, postgres):
    installation.settings["database_url"] = postgres.fresh_url()
    postgres.stop()
    with Replica(installation, "webhook") as replica:
        try:
            eventually(lambda: "The database cannot be used" in replica.log.read_text())
        finally:
            postgres.start()
        eventually(replica.answers)
