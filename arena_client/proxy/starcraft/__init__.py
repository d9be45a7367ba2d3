"""The link for StarCraft II: a WebSocket for each bot, relayed to an engine of its own."""
