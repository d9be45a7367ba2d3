"""Takes a seat from elsewhere: finds one in a room, and holds its socket."""
