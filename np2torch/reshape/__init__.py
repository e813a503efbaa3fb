"""Rewrites of loops and expressions for speed, made before translation."""
