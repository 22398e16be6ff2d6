"""Subcool and its Python peers, timed side by side."""
