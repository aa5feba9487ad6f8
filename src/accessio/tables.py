"""Every module that declares tables. Together they are the schema."""
# ruff: noqa: F401

import accessio.server.tables
import accessio.services.crawler.documents.tables
import accessio.services.crawler.quality.tables
import accessio.services.crawler.tables
import accessio.services.crawler.takedowns.tables
import accessio.services.dashboard.accounts.tables
import accessio.services.harvester.repositories.tables
import accessio.services.harvester.runs.tables
import accessio.services.ingest.alerts.tables
import accessio.services.ingest.authorities.tables
import accessio.services.ingest.batches.tables
import accessio.services.ingest.destinations.tables
import accessio.services.ingest.exports.tables
import accessio.services.ingest.preservation.tables
import accessio.services.linkrobust.tables
import accessio.services.publisher.tables
import accessio.services.webhook.cloud.tables
import accessio.services.webhook.inbox.tables
import accessio.shared.db.tables.accounts
import accessio.shared.db.tables.crawls
import accessio.shared.db.tables.dumps
import accessio.shared.db.tables.finding_aids
import accessio.shared.db.tables.installation
import accessio.shared.db.tables.links
import accessio.shared.db.tables.preservation
import accessio.shared.db.tables.records
import accessio.shared.db.tables.search
import accessio.shared.db.tables.sources
import accessio.shared.fetching.table
import accessio.shared.queue.table
