"""Headless Chromium, and the live page as a user sees it."""

import contextlib
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness import PATIENCE_SECONDS, eventually

_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server",
          "--disable-background-networking", "--disable-component-update", "--disable-sync",
          "--disable-dev-shm-usage", "--disable-smooth-scrolling", "--window-size=1440,1040"]

_READ_GRID = """
    const texts = row => [...row.children].map(cell => cell.textContent);
    const titles = texts(document.querySelector(`${arguments[0]} .head`));
    return [...document.querySelectorAll(`${arguments[0]} .row`)].map(
        row => texts(row).map((text, index) => [titles[index], text]));
"""


class Page:
    """Reading takes one step in the browser, so an update cannot come in the middle of it."""

    def __init__(self, driver):
        self.driver, self.script = driver, driver.execute_script

    def open(self, server, path="/"):
        self.driver.get(server.url + path)
        self.wait_for("#status", "Live")

    def texts(self, selector):
        """Of the matching elements that are shown."""
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".filter(one => one.checkVisibility()).map(one => one.textContent)",
                           selector)

    def wait_for(self, selector, *texts):
        try:
            eventually(lambda: self.texts(selector) == list(texts))
        except AssertionError:
            assert self.texts(selector) == list(texts)

    def rows(self, grid="#tree"):
        """The rows in view, each a dictionary by column, under their names."""
        return {cells[0][1]: dict(cells) for cells in self.script(_READ_GRID, grid)}

    def element(self, selector, text=None):
        return eventually(lambda: self.script(
            "return [...document.querySelectorAll(arguments[0])].find(one => one.checkVisibility()"
            " && (arguments[1] === null || one.textContent === arguments[1]))", selector, text))

    def click(self, selector, text=None):
        self.element(selector, text).click()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def focus(self, selector):
        self.script("arguments[0].focus()", self.driver.find_element(By.CSS_SELECTOR, selector))

    def prefer(self, scheme):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    @contextlib.contextmanager
    def as_wide_as(self, pixels):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": pixels, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        try:
            yield
        finally:
            self.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})

    def console(self):
        """The warnings and errors since the last call, breaches of the content policy included."""
        return [entry["message"] for entry in self.driver.get_log("browser")]


@contextlib.contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in _FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    options.ignore_local_proxy_environment_variables()
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        driver.set_script_timeout(PATIENCE_SECONDS)
        yield Page(driver)
