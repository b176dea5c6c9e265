import pytest

pytest.register_assert_rewrite("browsing")

from browsing import Visitor, chromium  # noqa: E402
from playwright.sync_api import expect  # noqa: E402
from serving import serve  # noqa: E402


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, sandbox):
    """Opens an address. Every test fails on a script error, a violated policy or a request to anywhere else."""
    visitors = []

    def visit(address, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1].page

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def server(work):
    work.allow_floods()
    return serve(work, "--as", "lead")


@pytest.fixture
def console(visit, server):
    """Opens lead's console at a view's address, and waits until it is live."""

    def console(view="", **options):
        page = visit(f"{server.url}#/{view}" if view else server.url, **options)
        expect(page.locator(".connection")).to_have_text("Live")
        return page

    return console
