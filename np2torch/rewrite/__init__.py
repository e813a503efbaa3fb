"""Edits made from facts and rules."""
