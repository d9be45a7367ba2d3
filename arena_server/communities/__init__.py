"""Links to where a game's or a competition's people meet, and what those places can embed."""
