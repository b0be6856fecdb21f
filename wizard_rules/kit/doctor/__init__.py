"""Runs a few requests and diagnoses common adapter errors."""
