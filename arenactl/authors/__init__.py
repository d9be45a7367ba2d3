"""Tools for bot authors and CI."""
