"""Moving results and replies between people."""
