"""The five tools: what they take, which endpoints they call, and the text that they return."""
