"""The arena's WebSockets: each match's channel, its viewers and its seats."""
