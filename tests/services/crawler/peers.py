"""The programs that the Library reads a crawl with."""

from tests.support.tools import python_tool

PYWB = {"2.8.4": ("pywb==2.8.4", "setuptools>=78,<81"), "2.10.0": ("pywb==2.10.0",)}


def pywb_bin(version="2.10.0"):
    """Has `wayback`, `wb-manager` and `warcio`."""
    return python_tool("pywb", *PYWB[version])


def bagit_bin():
    return python_tool("bagit", "bagit==1.9.0")
