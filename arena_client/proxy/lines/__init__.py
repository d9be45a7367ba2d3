"""The link for games whose bots use standard input and output."""
