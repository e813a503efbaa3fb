# Each hook runs once for all files: np2torch needs them together, and uses every core itself.
- id: np2torch
  name: np2torch
  description: Convert NumPy code to PyTorch, in place.
  entry: np2torch convert --require-tracked
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"

- id: np2torch-check
  name: np2torch-check
  description: Fail if there is NumPy code to convert, and write nothing.
  entry: np2torch convert --check --require-tracked
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
