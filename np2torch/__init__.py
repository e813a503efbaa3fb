"""Translate NumPy code to PyTorch code, ahead of time. The Python API is in `np2torch.api`."""

__version__ = "0.1.0"
