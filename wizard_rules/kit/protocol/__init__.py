"""The wire format between the kit and an engine: message types, message order and record files."""
