"""For plugin authors: what is installed, a package to start from, and contract checks."""
