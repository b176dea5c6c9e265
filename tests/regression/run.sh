#!/usr/bin/env bash
# Tests the runtime's invariants: the loop, its duties and delivery. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
make --no-print-directory install tmux
exec .venv/bin/python -m pytest -n auto tests/features/{loop,delivery,follow_ups,reminders} "$@"
