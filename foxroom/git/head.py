"""Which branch a checkout is on, mostly without running git."""

from foxroom.git.checkout import Checkout


def branch_of(checkout: Checkout) -> str | None:
    if branch := checkout.plain_branch():
        return branch
    from foxroom.git.refs import current_branch

    return current_branch(checkout)
