import pytest

from accessio.services.crawler.scope.robots_txt import RobotsTxt


@pytest.mark.parametrize(
    ("text", "allowed", "forbidden"),
    [
        ("User-agent: Access\nDisallow: /", "/ /a", ""),
        ("User-agent: Accessio-News\nDisallow: /\nUser-agent: *\nDisallow: /a", "/", "/a"),
        ("User-agent: Access\nAllow: /\nUser-agent: *\nDisallow: /", "/robots.txt", "/"),
        ("User-agent: ACCESSIO/1.0\nDisallow:\nUser-agent: *\nDisallow: /", "/", ""),
        ("User-agent: *\nDisallow: /\nAllow: /index.html", "/index.html", "/ /a"),
        ("User-agent: *\nDisallow: /a\nAllow: /a\nDisallow: /a/b", "/a /A/b", "/a/b/c"),
        ("User-agent: *\nDisallow: /*.pdf$\nDisallow: /a$", "/b.pdf?x /ab", "/b.pdf.pdf /a"),
        ("User-agent: *\nDisallow: /*?sort= # lists", "/a?page=1", "/a?sort=up"),
        ("User-agent: *\nDisallow: /é\nDisallow: /%7ea\nDisallow: /b%2fc", "/b/c", "/%C3%A9 /~a"),
        ("User-agent: *\nDisallow: /a-%2A\nDisallow: /b-%24", "/a-x", "/a-* /b-$"),
        (
            "User-agent: accessio\rUser-agent: x\rDisallow: /a\rUser-agent: y\rDisallow: /",
            "/",
            "/a",
        ),
        ("User-agent: accessio\nDisallow: /a\nUser-agent: accessio\nDisallow: /b", "/c", "/a /b"),
        ("Disallow: /a\nUser agent *\nDissallow: /b", "/a", "/b"),
        ("User-agent: *\nDisallow: /" + "*a" * 200 + "b", "/" + "a" * 2000, ""),
    ],
    ids=range(14),
)
def test_rules_are_matched_by_rfc_9309(text, allowed, forbidden):
    robots, paths = RobotsTxt(text, "Accessio"), [*allowed.split(), *forbidden.split()]
    assert [path for path in paths if robots.allows(f"http://example.org{path}")] == allowed.split()


def test_the_delay_is_the_groups_and_sitemaps_are_everyones():
    text = "User-agent: Access\nCrawl-delay: 9\nSitemap: /a.xml\nUser-agent: *\nCrawl-delay: .5"
    robots = RobotsTxt(f"{text}\nCrawl-delay: nan", "Accessio")
    assert (robots.delay, robots.sitemaps) == (0.5, ["/a.xml"])
