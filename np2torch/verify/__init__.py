"""Running a command on original and converted code, and comparing the two."""
