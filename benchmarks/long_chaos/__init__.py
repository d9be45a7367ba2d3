"""Claimed matches through the operator, the cache and our arena, while each of them is killed."""
