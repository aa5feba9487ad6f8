"""Checksums of files. Light to import, for child processes."""

import hashlib
from pathlib import Path


def sha256_of(path: Path) -> str:
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
