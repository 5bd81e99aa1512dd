"""The Python API. It is here that the paper is the default."""
