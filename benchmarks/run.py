"""Measures Foxroom against its goals, and prints a Markdown table. Run it with `make bench`.

Words pick the rows whose group and name hold all of them: `make bench ARGS="memory send"`.
Words that are groups' names pick from those groups alone.
To add a group, write a module with a list of `ROWS` and name it in GROUPS.
"""

import sys
from importlib import import_module
from pathlib import Path

_TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path += [str(_TESTS / "helpers"), str(_TESTS / "console")]  # for their sandbox and their browser

GROUPS = (
    "peers",
    "memory",
    "history",
    "default_branch",
    "finding",
    "waking",
    "agent_hook",
    "delivery",
    "idle",
    "sync",
    "fleet",
    "review",
    "plans",
    "landing",
    "conflicts",
    "turns",
    "importing",
    "shift_loop",
    "mcp_server",
    "web_server",
    "top_screen",
    "web_console",
    "million",
    "kills",
    "long_simulation",
    "fuzzing",
)


def main(words: list[str]) -> int:
    from measuring import compile_bytecode, machine
    from scene import scene_in_scratch_folder

    groups = [group for group in GROUPS if group in words] or GROUPS
    rows = [(group, row) for group in groups for row in import_module(group).ROWS]
    others = [word for word in words if word not in GROUPS]
    picked = [(group, row) for group, row in rows if all(word in f"{group} {row.name}" for word in others)]
    if not picked:
        print("No row has all of those words:", *(f"{group} {row.name}" for group, row in rows), sep="\n  ")
        return 2
    compile_bytecode()
    print("| group | row | measured | goal | met | detail |\n|---|---|---|---|---|---|", flush=True)
    with scene_in_scratch_folder() as scene:
        for group, row in picked:
            value, detail = row.measure(scene)
            measured, (goal, met) = row.unit.format(value), row.verdict(value)
            print(f"| {group} | {row.name} | {measured} | {goal} | {met} | {detail} |", flush=True)
    print(f"\n{machine()}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
