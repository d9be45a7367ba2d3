"""Mind Siege, a duel of reasoning."""
