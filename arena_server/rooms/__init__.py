"""Rooms, in which people, remote bots and bots meet for one match."""
