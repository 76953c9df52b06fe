"""A question goes to the recording, the cache, then a paced provider."""
