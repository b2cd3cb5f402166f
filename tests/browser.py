"""Open a page in headless Chromium and run a test's script on it."""

import html
import json
import re
import shutil
import subprocess

import pytest

MARKUP = (
    "</p></script><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>{{ 7*7 }}"
)

# The page is framed, since its own policy would not let a script be added to it.
_DRIVER = """<!doctype html><pre id="result"></pre><iframe src="PAGE" width="WIDTH"></iframe><script>
window.onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const visible = (selector) => all(selector).filter((element) => element.offsetParent !== null);
  const texts = (selector) => all(selector).map((element) => element.textContent.trim());
  const cells = (selector) => all(selector).map((row) => [...row.cells].map((c) => c.textContent.trim()));
  const withFilter = (id, value, look) => {
    const set = (value) => {
      page.getElementById(id).value = value;
      page.getElementById(id).dispatchEvent(new Event("input", { bubbles: true }));
    };
    set(value);
    const seen = look();
    set("");
    return seen;
  };
  document.getElementById("result").textContent = JSON.stringify({
    title: page.title,
    text: page.body.innerText,
    injected: all("img").length + all("script").length - 1,
    fetched: frames[0].performance.getEntriesByType("resource").length,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    FIELDS
  });
};
</script>"""


def look_at(page, fields, width=1100):
    """`fields` are further members of the JavaScript object that is returned."""
    browser = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if browser is None:
        pytest.skip("no Chromium is on PATH")
    driver = page.with_name("driver.html")
    script = _DRIVER.replace("PAGE", page.name).replace("WIDTH", str(width)).replace("FIELDS", fields)
    driver.write_text('<meta charset="utf-8">' + script, encoding="utf-8")
    command = [
        browser,
        *("--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files", "--dump-dom"),
        *("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"),
        f"--user-data-dir={page.with_name('profile')}",
        driver.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search(r'<pre id="result">(.*?)</pre>', dom, re.DOTALL)[1]))
