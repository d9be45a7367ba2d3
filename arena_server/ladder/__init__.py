"""The rules: which match is played next, and what its result changes. Nothing here knows of HTTP."""
