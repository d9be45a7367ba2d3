"""A content-addressed store in front of an arena's files, and its client."""
