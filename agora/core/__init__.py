"""The values that the engine and plugins pass to each other."""
