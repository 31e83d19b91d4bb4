"""One way to use a page from file://, in Chromium through Playwright and in Firefox through Selenium."""

import itertools
import shutil
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support import eventually

_VISITS = itertools.count()


class Tab:
    """Elements are named by CSS selectors. Clicks and keys are real ones."""

    def open(self, path, view=""):
        address = Path(path).resolve().as_uri()
        # Without a query of its own, the browser might only move within the page that is open.
        with self.moving():
            self.visit(f"{address}?visit={next(_VISITS)}{view}")

    def each(self, selector, expression):
        """Evaluates `expression` for every element `e` that is not hidden."""
        shown = "[...document.querySelectorAll(argument)].filter((e) => e.checkVisibility())"
        return self.evaluate(f"{shown}.map((e) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.innerText.trim()")

    def text(self, selector):
        return self.texts(selector)[0]

    def values(self, selector):
        return self.each(selector, "e.value")

    def address(self):
        return self.evaluate("location.href")

    def follow(self, selector):
        with self.moving():
            self.click(selector)

    def back(self):
        with self.moving():
            self.go_back()

    @contextmanager
    def moving(self):
        before = self.address()
        yield
        assert eventually(lambda: self.has_left(before), seconds=10)
        self.evaluate("new Promise((done) => setTimeout(done, 20))")  # a change of view is an event


class ChromiumTab(Tab):
    def __init__(self, page):
        self._page = page
        self.visit, self.click, self.go_back = page.goto, page.click, page.go_back
        self.press = page.keyboard.press
        self.complaints = []  # errors, dialogs and requests to the network
        page.on("request", lambda asked: asked.url.startswith("file:") or self.complaints.append(asked.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happened: self.complaints.append(happened))

    def evaluate(self, expression, argument=None):
        return self._page.evaluate(f"(argument) => {expression}", argument)

    def has_left(self, address):
        self._page.wait_for_url(lambda url: url != address)
        return True

    def type(self, selector, text):
        self._page.fill(selector, "")
        self._page.keyboard.type(text)

    def choose(self, selector, text):
        self._page.select_option(selector, label=text)

    def resize(self, width, height):
        self._page.set_viewport_size({"width": width, "height": height})


class FirefoxTab(Tab):
    def __init__(self, driver):
        self._driver = driver
        self.visit, self.go_back = driver.get, driver.back
        self.complaints = []
        driver.script.add_javascript_error_handler(self.complaints.append)

    def evaluate(self, expression, argument=None):
        return self._driver.execute_script(f"const [argument] = arguments; return {expression}", argument)

    def has_left(self, address):
        """Firefox's driver does not wait for a page that has the last one's path, and a script then gives None."""
        return self.evaluate("location.href !== argument && document.readyState === 'complete'", address)

    def click(self, selector):
        self._find(selector).click()

    def press(self, key):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self._driver, duration=0).send_keys(getattr(Keys, key.upper(), key)).perform()

    def type(self, selector, text):
        from selenium.webdriver import Keys

        field = self._find(selector)
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(Keys.BACKSPACE, text)

    def choose(self, selector, text):
        position = self.evaluate("[...document.querySelector(argument).options].map((e) => e.text)", selector).index(
            text
        )
        self.click(f"{selector} option:nth-child({position + 1})")

    def resize(self, width, height):
        viewport = {"width": width, "height": height}
        self._driver.browsing_context.set_viewport(context=self._driver.current_window_handle, viewport=viewport)

    def _find(self, selector):
        return self._driver.find_element("css selector", selector)


@pytest.fixture(scope="session")
def firefox():
    """Its user prefers a dark page, and Chromium's a light one."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="selenium is not installed")
    program, geckodriver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not program or not geckodriver:
        pytest.skip("Firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    options.set_preference("layout.css.prefers-color-scheme.content-override", 0)
    options.set_preference("dom.ipc.processPrelaunch.enabled", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        yield FirefoxTab(driver)


@pytest.fixture(scope="session")
def chromium(browser):
    """One page for all tests, since a new one costs more than a test."""
    with closing(browser.new_page()) as page:
        yield ChromiumTab(page)


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    opened = request.getfixturevalue(request.param)
    opened.resize(1280, 720)
    opened.complaints.clear()
    yield opened
    assert opened.complaints == []
