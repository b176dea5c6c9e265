"""The rooms as tools for an MCP client. All that they do is in the Python API."""
