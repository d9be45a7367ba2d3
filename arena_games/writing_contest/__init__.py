"""A contest of writing, which a language model judges."""
