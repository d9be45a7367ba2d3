"""Chess between UCI engines. These modules use python-chess (GPL), and run only as their own program."""
