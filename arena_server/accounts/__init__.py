"""Mail, and signing in through other sites. Both are off until they are configured."""
