"""A stocked library, and questions to it."""

from accessio.services.search.answers import Question, search
from accessio.services.search.following import follower_of
from accessio.shared.records.access import Audience
from tests.support.office import Library
from tests.support.pdfs import paragraph, pdf_of


def pages(*texts):
    return pdf_of(*(paragraph(text) for text in texts))


async def stocked(context, office, **keys):
    library = Library(context)
    await library.watch(office.source(review=False, **keys))
    await library.run()
    await follower_of(context).catch_up()
    return library


async def ask(context, query, audience=Audience.PUBLIC, **options):
    return await search(context, Question(query, audience, **options))


async def titles(context, query, audience=Audience.PUBLIC, **options):
    return [hit.title[:3] for hit in (await ask(context, query, audience, **options)).hits]
