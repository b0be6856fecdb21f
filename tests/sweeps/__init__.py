"""Sweeps that are too slow for every commit. Run each as `python -m tests.sweeps.NAME`."""
