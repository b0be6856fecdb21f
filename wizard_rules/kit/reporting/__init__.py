"""Renders a report as text, JSON, JUnit XML or HTML."""
