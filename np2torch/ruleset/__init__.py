"""Loading the YAML rule tables and applying an entry to a call."""
