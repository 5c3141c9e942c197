import pytest

from ptyscope.lab.hosts.browser import Browser
from support.lab import need_window


@pytest.fixture(scope="module")
def chromium():
    need_window()
    browser = Browser(False, print)
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    chromium.page_error = None
    yield chromium
    assert not chromium.page_error
