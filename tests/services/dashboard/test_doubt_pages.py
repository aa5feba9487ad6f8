from playwright.sync_api import expect

from tests.support.sample_publisher import Publisher, cards, page_of, papers, pdf_of, run
from tests.support.site import Reply
from tests.support.staff import check, logged_in, press


def test_doubts_show_on_the_run_and_the_source_until_they_end(browser, client, site):
    publisher = Publisher(site)
    publisher.design = lambda listed: f"<p>Showing 1–5 of 57</p>{cards(listed)}"
    first = publisher.add_as_source(client, "doubted")
    doubt = "The page says that it lists 57 items, but 5 were found."
    assert (first["status"], first["doubts"]) == ("done", [doubt])
    with logged_in(browser, client) as page:
        for path in (f"/runs/{first['id']}", "/sources/doubted"):
            page.goto(path)
            expect(page.get_by_text(doubt)).to_be_visible()
        check(page, "source-with-doubts")
        expect(page.get_by_text("Working")).to_have_count(0)
        publisher.design = cards
        assert run(client, "doubted")["doubts"] == []
        page.reload()
        expect(page.get_by_text("Working")).to_be_visible()


def test_a_second_page_that_fails_is_not_working(client, site):
    publisher = Publisher(site)
    publisher.design = lambda listed: f'{cards(listed)}<a rel="next" href="/older">Older</a>'
    site["/older"] = Reply("Gone wrong", 404)
    kept = client.post("/api/v1/pages", json={"url": publisher.url}).json()
    proposal = client.post(f"/api/v1/pages/{kept['id']}/proposal", json={"all_pages": True}).json()
    source = proposal["source"] | {"id": "half", "robustify": False}
    client.post("/api/v1/sources", json=source).raise_for_status()
    assert run(client, "half")["status"] == "done"
    assert "could not be had" in client.get("/api/v1/source-doubts").json()["half"][0]


def test_the_wizard_takes_each_pages_own_file(browser, client, site):
    plan = '<div><a href="/plan.pdf">Our plan</a></div>'
    for p in papers():
        site[f"/view/{p.number}"] = page_of(f'{plan}<p class="get"><a href="{p.path}">Paper</a>')
        site[p.path] = pdf_of(p)
    items = "".join(f'<li>{p.issued} <a href="/view/{p.number}">{p.title}</a>' for p in papers())
    site["/list"] = page_of(f'<ul>{items}</ul><p>Page 1 of 2 <a href="/list?page=2">Next</a></p>')
    site["/list?page=2"] = site.pages["/list"]
    with logged_in(browser, client) as page:
        page.goto("/add-source")
        page.locator("input[name=url]").fill(site.url("/list"))
        page.locator("input[name=url]").press("Enter")
        expect(page.locator("#pick-next_page")).to_contain_text("At least 2 pages")
        expect(page.locator("#all-pages")).to_be_checked()
        expect(page.locator("#picks")).to_contain_text(papers()[0].path.rpartition("/")[2])
        check(page, "pointing-with-own-files")
        press(page, "Continue")
        assert papers()[0].path in page.content() and "/plan.pdf</" not in page.content()
