"""Every tool, by name. Their descriptions are brief, since an agent pays for them in each request."""

from foxroom.mcp.tools import listening, members, messages, reminders, tasks, turns

TOOLS = {tool.name: tool for module in (members, messages, listening, turns, tasks, reminders) for tool in module.TOOLS}
