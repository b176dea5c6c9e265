"""Where the page's sources are, and what a browser lets them do."""

from collections.abc import Sequence
from pathlib import Path

STATIC = Path(__file__).with_name("static")
INDEX = STATIC / "index.html"

# Trusted types with no policy: the browser refuses to turn any string into markup or code.
_ALWAYS = ("base-uri 'none'", "form-action 'none'", "require-trusted-types-for 'script'", "trusted-types 'none'")


def policy(*, more: Sequence[str] = (), **sources: str) -> str:
    """Return a content security policy that allows these sources and nothing else."""
    allowed = (f"{kind}-src {source}" for kind, source in sources.items())
    return "; ".join(["default-src 'none'", *allowed, *_ALWAYS, *more])
