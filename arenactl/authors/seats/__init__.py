"""Seats that are played from this machine: by a person, by an author's own bot, or by an assistant."""
