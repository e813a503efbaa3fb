"""Translate NumPy code to PyTorch code, ahead of time."""

__version__ = "0.1.0"
