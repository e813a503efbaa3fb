"""Facts about code. Nothing here edits it."""
