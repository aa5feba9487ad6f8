"""Finding and starting Chromium."""

import logging
import os
import re
import shutil
from typing import TYPE_CHECKING

from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.settings import Settings

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

log = logging.getLogger(__name__)

PROGRAMS = (
    "chromium-headless-shell", "chrome-headless-shell",
    "chromium", "chromium-browser", "google-chrome",
)  # fmt: skip
_FEATURES_OFF = (
    # Chromium heeds only the last such list, so it repeats those of Playwright's that matter.
    "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable", "MediaRouter", "NetworkTimeServiceQuerying",
    "OptimizationHints", "PaintHolding", "PreconnectToSearch", "AimEnabled", "LensOverlay",
    "AutofillServerCommunication", "Translate",
    # The proxy judges addresses. Chromium's own check cannot see them through it.
    "LocalNetworkAccessChecks",
    # Rebuilding the frame and its compositor for each document is a third of a print's cost.
    "RenderDocument",
)  # fmt: skip
_ARGUMENTS = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # Pages get the policy's proxy from their context. Chromium's own calls home lead nowhere.
    "--proxy-server=socks5://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # UDP would pass by the proxy.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-domain-reliability",
    "--no-pings",
    "--window-size=16,16",  # a page with a viewport of its own gets a window to fit
    "--font-render-hinting=none",
    "--js-flags=--max-old-space-size=1024",
]
# A process that runs strangers' scripts gets none of our secrets.
_INHERITED = re.compile(r"PATH|HOME|TMPDIR|TZ|LANG|LD_LIBRARY_PATH|(LC|XDG|FONTCONFIG)_\w+")


class BrowserError(AccessioError):
    code = "browser_failed"


def find_chromium(chosen: str | None = None) -> str | None:
    """The program to run. None leaves it to Playwright, which may have a copy of its own."""
    if chosen:
        if found := shutil.which(chosen):
            return found
        raise BadInput(f"Bad setting: ACCESSIO_CHROMIUM names {chosen}, which cannot be run.")
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


async def launch(playwright: "Playwright", settings: Settings) -> "Browser":
    from playwright.async_api import Error

    async def start(sandbox: bool) -> "Browser":
        return await playwright.chromium.launch(
            executable_path=find_chromium(settings.chromium),
            args=_ARGUMENTS,
            chromium_sandbox=sandbox,
            env={name: text for name, text in os.environ.items() if _INHERITED.fullmatch(name)},
            handle_sigint=False,
        )

    try:
        if settings.browser_sandbox != "auto":
            return await start(settings.browser_sandbox == "on")
        if os.geteuid() != 0:
            try:
                return await start(True)
            except Error as error:
                if "sandbox" not in str(error).lower():
                    raise
        log.info("Chromium runs without its sandbox, which needs a non-root user and namespaces")
        return await start(False)
    except Error as error:
        is_refused = os.geteuid() == 0 or "sandbox" in str(error).lower()
        if settings.browser_sandbox == "on" and is_refused:
            raise BrowserError(
                "ACCESSIO_BROWSER_SANDBOX is on, but Chromium's sandbox needs a user other than "
                "root, and a kernel that allows user namespaces."
            ) from None
        raise BrowserError(
            f"Chromium could not be started ({gist(error)}). Install chromium-headless-shell, "
            "run `playwright install chromium-headless-shell`, or set ACCESSIO_CHROMIUM."
        ) from None


def gist(error: Exception) -> str:
    """A Playwright error without its call log, method name and address."""
    line = str(error).strip().partition("\n")[0]
    return re.sub(r"^\w+\.\w+: (Error: )?| at https?://\S+", "", line)[:300]
