"""The derived index, and finding documents in it."""
