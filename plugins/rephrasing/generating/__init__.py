"""Having models rephrase a corpus."""
