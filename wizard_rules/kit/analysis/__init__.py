"""Clusters violations, shrinks them into findings, and computes the verdict."""
