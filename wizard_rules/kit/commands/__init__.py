"""Connects the other packages for `check`, `replay`, `accept` and `vectors`."""
