"""Settings, command-line flags, and the configuration of the process itself."""
