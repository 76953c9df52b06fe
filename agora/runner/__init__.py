"""Takes a study through its runs and into a folder."""
