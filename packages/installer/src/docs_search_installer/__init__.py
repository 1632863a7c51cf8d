"""Connects the AI agents on a machine to docs-search."""

__version__ = "2.0.0"
