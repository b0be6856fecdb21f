"""Engines with planted faults, and tests that the kit reports each fault under its clause."""
