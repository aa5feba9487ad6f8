import asyncio
import json
from types import SimpleNamespace

from accessio.services.ingest.authorities.lookups import ask_loc
from accessio.shared.fetching import Fetcher
from tests.support.authority_services import LOC

HEADING = "United States. Office of Example Affairs"


def test_a_body_filed_under_its_government_is_found(site, settings):
    def suggest(seen):
        hits = [{"uri": LOC + "n1", "aLabel": HEADING}] * ("searchtype=keyword" in seen.path)
        return json.dumps({"hits": hits})

    async def ask():
        own = SimpleNamespace(of=lambda _: SimpleNamespace(loc_url=site.origin))
        async with Fetcher(settings) as fetcher:
            context = SimpleNamespace(settings=own, fetcher=fetcher)
            return await ask_loc(context, "Office of Example Affairs", True)

    site["/authorities/names/suggest2/"] = suggest
    assert [candidate.heading for candidate in asyncio.run(ask())] == [HEADING]
