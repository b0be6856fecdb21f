"""Exchanges messages with an engine, in a child process or in this one."""
