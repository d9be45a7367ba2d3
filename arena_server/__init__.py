"""Our arena: the site that queues matches and keeps their results."""
