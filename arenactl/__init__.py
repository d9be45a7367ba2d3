"""The command line: thin commands that import their tools only when they run."""
