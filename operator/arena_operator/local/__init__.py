"""The operator on one machine: records in files, and matches in plain processes."""
