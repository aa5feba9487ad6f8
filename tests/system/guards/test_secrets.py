from accessio.shared.db.database import Database
from accessio.shared.logs import redact


def test_the_database_is_private_in_a_folder_that_is_not(settings):
    settings.data_folder.mkdir(mode=0o755)
    database = Database(settings)
    modes = {path.name: path.stat().st_mode & 0o777 for path in settings.data_folder.iterdir()}
    database.close()
    assert modes == dict.fromkeys(("accessio.db", "accessio.db-wal", "accessio.db-shm"), 0o600)


def test_a_session_is_masked_in_logs():
    assert redact(f"accessio_session=ses_{'a' * 43}") == "accessio_session=***"
