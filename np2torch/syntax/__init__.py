"""Parsing source text, and editing it without disturbing what stays."""
