"""One run: its state, its schedule and its two executors."""
