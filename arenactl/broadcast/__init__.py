"""`arenactl broadcast`: an arena's stream to an RTMP server, or one match to a file."""
