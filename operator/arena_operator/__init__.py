"""Claims matches, sees each through its lifecycle, and delivers its result."""
