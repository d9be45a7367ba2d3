"""One module a command. Each imports its tools inside the function, to keep `--help` quick."""
