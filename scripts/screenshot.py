"""Takes the README's picture of the console. Run it with `make screenshot`."""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from browsing import Visitor, box, chromium
from sandboxes import Sandbox
from serving import serve
from workday import workday

with tempfile.TemporaryDirectory() as folder, closing(Sandbox(Path(folder))) as sandbox, chromium() as browser:
    os.environ.clear()
    os.environ.update(sandbox.environment)
    address = f"{serve(workday(sandbox), '--as', 'maya').url}#/payments"
    page = Visitor(browser, address, device_scale_factor=1.25).page
    page.get_by_text("Waiting for approval", exact=True).wait_for()
    page.get_by_text("Ship today").nth(1).wait_for()
    box(page, "payments").fill("Today. @claude open the pull request")
    page.get_by_role("link", name="Needs you").get_by_text("waiting").wait_for(state="attached")
    page.screenshot(path=sys.argv[1])
