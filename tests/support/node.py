"""JavaScript's own answers: its regexes, jQuery, and Web Scraper's open engine."""

import json
import subprocess

from tests.support.tools import installed

ENGINE = "web-scraper-headless@1.0.7"
PACKAGES = ("jsdom@10.1.0", "jquery@3.2.1", "jquery-deferred@0.3.1", "debug@3.2.7")
# The engine requires these, one of them from GitHub, but calls none on static pages.
UNUSED = ("css-selector/index", "browserify/index", "webworkify/index", "puppeteer/index")


def _install(folder):
    def run(*command):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--prefix", ".", *PACKAGES)
    run("npm", "pack", "--silent", ENGINE)
    run("tar", "xzf", next(folder.glob("*.tgz")))
    for name in (*UNUSED, "puppeteer/lib/ExecutionContext"):
        module = folder / "node_modules" / f"{name}.js"
        module.parent.mkdir(parents=True, exist_ok=True)
        module.touch()


def in_node(function, cases):
    """What the JavaScript `function`, which may be async, gives for each list of arguments."""
    script = f"""
        const cases = JSON.parse(require("fs").readFileSync(0, "utf8")), call = {function};
        Promise.all(cases.map((given) => call(...given))).then((results) =>
            process.stdout.write(JSON.stringify(results), () => process.exit()));
    """
    folder = installed("web-scraper", (ENGINE, PACKAGES), _install)
    done = subprocess.run(
        ["node", "-e", script], cwd=folder, input=json.dumps(cases).encode(), capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)
