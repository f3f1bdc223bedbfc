"""Builds the project's site with Sphinx: `make site`. It is no part of the installed package."""
