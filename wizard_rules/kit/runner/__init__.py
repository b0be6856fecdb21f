"""Splits a rule set's check into shards, and runs their phases within a budget."""
