"""StarCraft II. The game's image has this folder and no packages, so only `stand_in` may import any."""
