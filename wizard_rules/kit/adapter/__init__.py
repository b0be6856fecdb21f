"""The code that runs in the engine's process. It imports little, so that it starts fast."""
