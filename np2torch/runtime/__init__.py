"""The helpers that are copied into converted projects."""
