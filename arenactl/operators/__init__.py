"""Tools for those who run matches for others."""
