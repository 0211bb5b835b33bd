"""Drives headless Chromium through its DevTools pipe, with real mouse and key events."""

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import Any


class Browser:
    """One tab. `faults` collects the page's exceptions, and `requests` all that it loads."""

    def __init__(self, program: str, profile: Path) -> None:
        self.faults: list[str] = []
        self.requests: list[str] = []
        self._number = 0
        self._session: str | None = None
        self._received = b""
        self._has_loaded = False
        flags = "--headless --no-sandbox --disable-gpu --disable-background-networking"
        # Chromium reads commands from descriptor 3 and answers on 4.
        script = f'exec "$0" {flags} --remote-debugging-pipe "$1" 3<&0 4>&1 </dev/null &>/dev/null'
        self._process = subprocess.Popen(
            ["bash", "-c", script, program, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1280, 900)

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        while b"\0" not in self._received:
            more = os.read(self._process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium has ended")
            self._received += more
        text, self._received = self._received.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if message.get("method") == "Runtime.exceptionThrown":
            self.faults.append(json.dumps(message["params"]))
        elif message.get("method") == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        self._has_loaded |= message.get("method") == "Page.loadEventFired"
        return message

    def call(self, method: str, **params: object) -> dict[str, Any]:
        assert self._process.stdin
        self._number += 1
        session = {"sessionId": self._session} if self._session else {}
        command = {"id": self._number, "method": method, "params": params, **session}
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._number:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return dict(message["result"])

    def resize(self, width: int, height: int) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def prefer(self, scheme: str) -> None:
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[feature])

    def open(self, path: Path) -> None:
        self.requests.clear()
        self._has_loaded = False
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self._has_loaded:
            self._receive()

    def evaluate(self, script: str) -> Any:
        """The value of `script`, once the page has dealt with the events so far."""
        later = f"new Promise(requestAnimationFrame).then(() => {script})"
        answer = self.call(
            "Runtime.evaluate", expression=later, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        every = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return list(self.evaluate(f"{every}.map((element) => element.textContent)"))

    def point_at(self, selector: str, text: str = "") -> dict[str, float]:
        """Moves the mouse to the first such element whose text starts with `text`."""
        place: dict[str, float] = self.evaluate(f"""{{
            let element = [...document.querySelectorAll({json.dumps(selector)})]
                .find((element) => element.textContent.startsWith({json.dumps(text)}));
            element = element.querySelector("rect") ?? element;
            element.scrollIntoView({{block: "center"}});
            const box = element.getBoundingClientRect();
            return {{x: box.x + box.width / 2, y: box.y + box.height / 2}};
        }}""")
        self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)
        return place

    def click(self, selector: str, text: str = "") -> None:
        place = self.point_at(selector, text)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)
        self.evaluate("new Promise(requestAnimationFrame)")  # a link's effect comes a little later

    def press(self, *keys: str) -> None:
        codes = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowRight": 39, "ArrowDown": 40}
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            event = {"key": key, "windowsVirtualKeyCode": codes.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
