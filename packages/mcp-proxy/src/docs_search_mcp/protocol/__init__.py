"""A thin MCP layer for a tools-only stdio server. The official SDK is too slow to start."""
