"""The planted faults, one module per rule area. Importing this package fills both catalogues."""

from tests.planted.engine import CATALOGUE
from tests.planted.faults import (
    bidding,
    conjunctions,
    dealing,
    endings,
    following,
    jarvis,
    jarvis_suits,
    leaks,
    refusals,
    scoring,
    servers,
    tricks,
    trump,
    turns,
    views,
)
from tests.planted.server import SERVER_CATALOGUE

__all__ = [
    "CATALOGUE",
    "SERVER_CATALOGUE",
    "bidding",
    "conjunctions",
    "dealing",
    "endings",
    "following",
    "jarvis",
    "jarvis_suits",
    "leaks",
    "refusals",
    "scoring",
    "servers",
    "tricks",
    "trump",
    "turns",
    "views",
]
