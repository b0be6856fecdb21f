"""Checks messages against the rules, and produces violations."""
