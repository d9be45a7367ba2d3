"""The referee of one attempt. It trusts no bot, and holds no credential but its ticket."""
