"""Ranks the source locations of an engine that may cause a finding."""
