"""The proxy's end of the live channel."""
