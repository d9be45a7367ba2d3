"""The launcher. It runs inside other people's images: Python 3.9, standard library only."""
