"""What the parts say to each other. Nothing here does I/O."""
