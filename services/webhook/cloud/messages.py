"""Web Scraper Cloud's jobs, from the webhook service to itself."""

from accessio.shared.queue.messages import Message


class FetchCloudJob(Message, kw_only=True):
    """`trace` is the id for the run, which opens only once the rows are here."""

    trace: str
    job_id: int
    sitemap_id: str
    sitemap_name: str
    asked_at: float


class PollCloud(Message, kw_only=True):
    """Look for jobs whose call never came."""

    page: int = 1
