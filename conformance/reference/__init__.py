"""Tests of the reference rules themselves. They are deselected if an engine is configured."""
