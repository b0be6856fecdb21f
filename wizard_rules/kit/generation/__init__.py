"""Generates deals, moves, probes and questions that reach uncovered targets."""
