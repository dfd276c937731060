"""Headless Chromium: the one that CHROMIUM names, or on PATH, or else Playwright's own."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager

from playwright.sync_api import Browser, sync_playwright


@contextmanager
def chromium() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=path)) as it:
        yield it
