"""Pages that a paper cites, and a way to send the paper in."""

import io

from PIL import Image

from tests.support.installation import eventually
from tests.support.servers import free_port
from tests.support.site import Reply

API = "/api/v1"


def prose(subject, sentences=30):
    return " ".join(
        f"Finding {n} on {subject} was {subject}{n * 7} in all." for n in range(sentences)
    )


def article(subject):
    return f"<!doctype html><title>On {subject}</title><main>{prose(subject)}</main>"


def picture(width):
    saved = io.BytesIO()
    Image.new("RGB", (width, 20), "orange").save(saved, "PNG")
    return saved.getvalue()


def add_styled_page(site):
    """Its text turns green only through a redirect and an import."""
    site["/styled"] = f"""<!doctype html><meta charset=utf-8><title>Styled</title>
        <link rel=stylesheet href=/old.css><link rel=preconnect href={site.origin}>
        <style>h1 > em {{ background: url('tile.png') }}</style>
        <body onload="document.title='ran'"><h1>Café <em>report</em></h1><p>{prose("tea")}</p>
        <img id=photo src=photo.png><img id=lazy data-src=/lazy.png><img src=/missing.png>
        <iframe src=/framed></iframe><a id=go href="javascript:document.title='ran'">Go</a>
        <svg><script>document.title = 'ran'</script></svg><script src=/run.js></script>"""
    site["/old.css"] = Reply(status=301, headers={"Location": "/css/main.css"})
    site["/css/main.css"] = "/* url(/unused.png) */ @import 'colours.css'; body { margin: 3em }"
    site["/css/colours.css"] = "p { color: rgb(0, 128, 0) }"
    site["/framed"] = "<p>Inside</p><script>parent.document.title = 'ran'</script>"
    site["/run.js"] = "document.title = 'ran'"
    site["/photo.png"], site["/lazy.png"], site["/tile.png"] = picture(31), picture(32), picture(2)


def serve_publicly(installation, *services):
    port = free_port()
    installation.settings["public_url"] = f"http://127.0.0.1:{port}"
    return installation.serve(*services or ("linkrobust", "webhook"), port=port)


def finished(client, response):
    assert response.status_code == 202, response.text
    return when(client, response.json()["id"], lambda d: d["status"] in ("done", "failed"))


def when(client, document_id, holds):
    def document():
        now = client.get(f"{API}/link-documents/{document_id}").json()
        return now if holds(now) else None

    return eventually(document)


def upload(client, pdf, **options):
    return finished(client, client.post(f"{API}/link-documents", content=pdf, params=options))


def archive(client, url, **options):
    """The one link of a document made of `url`."""
    return finished(client, client.post(f"{API}/links", json={"url": url, **options}))["links"][0]
