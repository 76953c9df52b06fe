"""Models, and how each is called."""
