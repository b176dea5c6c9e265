"""The agents that are known to speak the Agent Client Protocol. Any other is named by its command."""

from typing import NamedTuple


class AcpAgent(NamedTuple):
    command: tuple[str, ...]
    install: str
    log_in: str


ACP_AGENTS = {
    "opencode": AcpAgent(("opencode", "acp"), "npm install -g opencode-ai", "opencode auth login"),
    "copilot": AcpAgent(("copilot", "--acp", "--stdio"), "npm install -g @github/copilot", "copilot login"),
    "cursor": AcpAgent(("cursor-agent", "acp"), "see cursor.com/cli", "cursor-agent login"),
    "goose": AcpAgent(("goose", "acp"), "see block.github.io/goose", "goose configure"),
    "qwen": AcpAgent(("qwen", "--acp"), "npm install -g @qwen-code/qwen-code", "qwen"),
    "claude": AcpAgent(("claude-agent-acp",), "npm install -g @agentclientprotocol/claude-agent-acp", "claude"),
    "codex": AcpAgent(("codex-acp",), "npm install -g @agentclientprotocol/codex-acp", "codex login"),
    "gemini": AcpAgent(("gemini", "--acp"), "npm install -g @google/gemini-cli", "gemini"),
}
