"""What AI Arena calls a client: the arena's API, Bot Zips, and the proxy that referees."""
