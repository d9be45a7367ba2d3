"""AI Arena's API, as far as a match client uses it. Names and messages on the wire are the site's."""
