"""Every tool, by name. Their descriptions are brief, since an agent pays for them in each request."""

from foxroom.mcp.tools import interviews, listening, members, messages, plans, reminders, tasks, turns

_MODULES = (members, messages, listening, turns, tasks, reminders, interviews, plans)
TOOLS = {tool.name: tool for module in _MODULES for tool in module.TOOLS}
