"""The HTML report, in a real browser."""

import json
import os
import shutil
import subprocess
import unittest

from harness import OVERFLOW, RACE, SOURCE, Workspace

HOSTILE = '</span></pre><img src=x onerror="document.title=1"><script>document.title=1</script>'


class Browser:
    """Chromium, over its own protocol on descriptors 3 and 4."""

    def __init__(self, profile):
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        flags += " disable-sync remote-debugging-pipe" + (" no-sandbox" if os.geteuid() == 0 else "")
        command = ["chromium", f"--user-data-dir={profile}", *(f"--{flag}" for flag in flags.split())]
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.session, self.events, self.unread = {}, [], b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Network.enable")

    def close(self):
        self.process.communicate(b'{"id": 1, "method": "Browser.close"}\0')

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **params):
        request = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not any(event.get("method") == "Page.loadEventFired" for event in self.events):
            self.receive()

    def value(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll({selector!r})].map(each => each.textContent)")

    def choose(self, name, value):
        return self.value(
            f"form.elements.{name}.value = {value!r}; form.dispatchEvent(new Event('input'));"
            "[...findings].filter(each => each.checkVisibility()).length"
        )


@unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
class Html(Workspace):
    def show(self, *arguments):
        self.warpcheck(*arguments, "--format", "html", "-o", "report.html", status=1)
        browser = Browser(self.root / "profile")
        self.addCleanup(browser.close)
        browser.open(self.root / "report.html")
        return browser

    def test_race_is_drawn_with_its_source_and_its_fix(self):
        browser = self.show(SOURCE / "kernels/divergent-continue/masked_tile_vote.cu")
        self.assertEqual(len(browser.texts(".lanes .thread")), 2)
        for part, word in {".lane0.access": "reads", ".absent": "skipped", ".lane1.access": "writes"}.items():
            self.assertIn(word, browser.texts(f".lanes {part}")[0])
        self.assertIn("continue", browser.texts("pre .own")[0])
        self.assertIn("__syncthreads();", "".join(browser.texts("pre .added")))
        self.assertIn("only the launches in sight count", browser.texts(".kernel")[0])
        colours = set()
        for scheme in ("light", "dark"):
            browser.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
            colours.update(browser.value("(s => [s.color, s.backgroundColor])(getComputedStyle(document.body))"))
        self.assertEqual(len(colours), 4)

    def test_mbarrier_is_drawn_with_its_counts(self):
        browser = self.show(SOURCE / "kernels/async-protocol/too_few_arrivals.cu", "--arch", "sm_90")
        self.assertRegex(browser.texts(".phases")[0], r"phase \d+arrivals\d+ of \d+")
        self.assertEqual(len(browser.texts(".bar .short")), 1)

    def test_the_users_text_stays_text(self):
        name = '"><img src=x>.cu'
        self.write(name, RACE.replace("x];\n}", f"x];  // {HOSTILE}\n}}"))
        browser = self.show(name)
        self.assertIn(HOSTILE, browser.texts("pre .own")[0])
        self.assertEqual((browser.texts("img"), len(browser.texts("script"))), ([], 1))
        self.assertEqual(browser.choose("file", name), 1)
        requests = [event for event in browser.events if event.get("method") == "Network.requestWillBeSent"]
        self.assertEqual(len(requests), 1)

    def test_filters_over_two_thousand_findings(self):
        kernel = "@triton.jit\ndef k%d(x, stride):\n    tl.store(x + tl.program_id(0) * stride + tl.arange(0, 64), 0)\n"
        launcher = "def run%d(x):\n    k%d[(x.shape[0],)](x, x.stride(0))\n"
        kernels = "".join((kernel + launcher) % (number, number, number) for number in range(1998))
        self.write("many.py", "import triton\nimport triton.language as tl\n" + kernels)
        self.write("k.cu", RACE + OVERFLOW.replace("run", "other"))
        browser = self.show(".")
        self.assertEqual(browser.texts("output"), ["2000 of 2000 shown"])
        self.assertEqual(browser.choose("rule", "stride-overflow"), 1999)
        self.assertEqual(browser.choose("file", "k.cu"), 1)
        self.assertEqual(browser.choose("rule", ""), 2)
        self.assertEqual(browser.choose("rank", "100"), 0)
