"""Runs Tesseract on the picture of a page."""

import os
import subprocess

from accessio.shared.errors import AccessioError


def run_tesseract(
    program: str, picture: bytes, resolution: int, languages: str, *output: str, seconds: float
) -> bytes:
    """Plain text, unless the arguments in `output` ask for another form."""
    options = ["--dpi", str(resolution), "-l", languages, *output]
    try:
        done = subprocess.run(
            [program, "stdin", "stdout", *options],
            input=picture,
            capture_output=True,
            timeout=seconds,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},
        )
    except subprocess.TimeoutExpired:
        raise AccessioError(f"took longer than {seconds} seconds") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise AccessioError(f"failed ({cause[:200]})")
    return done.stdout
