"""Records calls inside the user's command.

This package is copied beside the scratch project as `np2torch_recorder`, and may run where np2torch
is not installed. So it has only relative and standard imports, and finds NumPy and torch in
`sys.modules`.
"""
