"""Files, settings, the cache and safe writing."""
