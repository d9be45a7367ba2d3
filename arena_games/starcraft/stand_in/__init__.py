"""Speaks StarCraft II's protocol without the game. It simulates nothing: no unit ever moves or is made."""
