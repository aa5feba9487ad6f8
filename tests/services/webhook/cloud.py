"""A stand-in for Web Scraper Cloud's API."""

import gzip
import json
import time
from urllib.parse import parse_qs, urlsplit

from tests.support.site import Reply

API_TOKEN = "cloud-api-token-of-the-tests"


class StandInCloud:
    """`mishaps` are replies that the next calls get in place of their own."""

    def __init__(self, site):
        self.site = site
        self.url = site.url("/api/v1/")
        self.jobs = {}
        self.mishaps = []
        self._route("scraping-jobs", self._page_of_jobs)

    def end_job(self, job_id, sitemap, rows, status="finished", **fields):
        """Returns the form that the Cloud would post."""
        job = {"id": job_id, "status": status, "sitemap_id": 7000 + job_id, "sitemap_name": sitemap}
        job |= {"stored_record_count": len(rows), "time_created": int(time.time()), **fields}
        self.jobs[job_id] = job
        lines = "".join(json.dumps({"web-scraper-order": "1-1", **row}) + "\n" for row in rows)
        packed = Reply(gzip.compress(lines.encode()), headers={"Content-Encoding": "gzip"})
        failed_pages = [{"url": "https://publisher.example/page-2", "type": "failed"}]
        self._route(f"scraping-job/{job_id}", lambda _: _success(job))
        self._route(f"scraping-job/{job_id}/json", lambda _: packed)
        self._route(f"scraping-job/{job_id}/problematic-urls", lambda _: _success(failed_pages))
        return {"scrapingjob_id": job_id} | {
            name: job[name] for name in ("status", "sitemap_id", "sitemap_name")
        }

    def _route(self, path, answer):
        def guarded(seen):
            query = parse_qs(urlsplit(seen.path).query)
            if query.get("api_token") != [API_TOKEN]:
                return Reply('{"success": false}', 401)
            return self.mishaps.pop(0) if self.mishaps else answer(query)

        self.site[f"/api/v1/{path}"] = guarded

    def _page_of_jobs(self, query):
        page, jobs = int(query["page"][0]), list(self.jobs.values())
        return _success(jobs[2 * page - 2 : 2 * page], last_page=(len(jobs) + 1) // 2)


def _success(data, **paging):
    return json.dumps({"success": True, "data": data, **paging})
