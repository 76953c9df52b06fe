"""Reads the manual's pages, and runs their examples, for test_docs.py."""
