"""The `foxroom` program. An agent's hook runs at its every step, so that is told apart before anything is loaded."""

import sys


def main() -> None:
    if sys.platform == "win32":  # a committed hook must not fail for a colleague who has no use for it
        sys.exit(
            0 if sys.argv[1:2] == ["agent-hook"] else "Foxroom needs Linux or macOS. On Windows, install it in WSL."
        )
    if (
        sys.argv[1:2] == ["agent-hook"]
        and sys.argv[2:]
        and not sys.argv[2].startswith("-")
        and "--help" not in sys.argv
    ):
        from foxroom import agent_hook

        agent_hook.main(sys.argv[2], waits="--wait" in sys.argv[3:])
    else:
        from foxroom.cli import main

        main.main()


if __name__ == "__main__":
    main()
