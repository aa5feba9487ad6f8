"""The tag files of a BagIt 1.0 bag (RFC 8493)."""

import hashlib
from collections.abc import Mapping

from accessio import __version__

_DECLARATION = b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"


def tag_files(payload: Mapping[str, tuple[str, int]], info: Mapping[str, str]) -> dict[str, bytes]:
    """`payload` has the SHA-256 and size of each file, by its path below `data/`.

    The declaration comes last, so that what is written only in part is not taken for a bag.
    """
    files = sorted(payload.items())
    oxum = f"{sum(size for _, (_, size) in files)}.{len(files)}"
    about = {"Bag-Software-Agent": f"Accessio {__version__}", **info, "Payload-Oxum": oxum}
    tags = {
        "manifest-sha256.txt": manifest({f"data/{file}": sha for file, (sha, _) in files}),
        "bag-info.txt": "".join(f"{name}: {value}\n" for name, value in about.items()).encode(),
    }
    listed = {**tags, "bagit.txt": _DECLARATION}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in listed.items()}
    return {**tags, "tagmanifest-sha256.txt": manifest(digests), "bagit.txt": _DECLARATION}


def manifest(digests: Mapping[str, str]) -> bytes:
    escapes = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
    return "".join(f"{sha}  {name.translate(escapes)}\n" for name, sha in digests.items()).encode()
