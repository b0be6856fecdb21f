"""Executes one scenario against an engine, with its control run or paired runs."""
