"""Bytes in and out, at signed URLs. It is the part that an object store plays for aiarena.net."""
