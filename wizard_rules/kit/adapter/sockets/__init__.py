"""Drives a networked server through its socket. Requires the extra `sockets`."""
