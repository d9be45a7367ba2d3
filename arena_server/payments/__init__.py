"""Credit packs through Polar, and supporters' tiers from Patreon."""
