"""Repositories on loopback, and a harvest of them inside the test's own process."""

import asyncio
import hashlib
import io
import tarfile
import zipfile
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

from accessio.services.harvester.repositories.folder import mirror
from accessio.services.harvester.repositories.progress import Target

NAMESPACES = (
    'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
    'xmlns:rs="http://www.openarchives.org/rs/terms/"'
)


def day(number):
    return f"2020-01-{number:02}T00:00:00Z"


def md5(content):
    return "md5:" + hashlib.md5(content).hexdigest()


def _attributes(values):
    return "".join(f' {k.rstrip("_")}="{v}"' for k, v in values.items() if v is not None)


def url(loc, lastmod=None, inner="", **md):
    modified = f"<lastmod>{lastmod}</lastmod>" if lastmod else ""
    return f"<url><loc>{escape(loc)}</loc>{modified}<rs:md{_attributes(md)}/>{inner}</url>"


def urlset(capability, entries, up=None, **md):
    link = f'<rs:ln rel="up" href="{up}"/>' if up else ""
    root = f"<rs:md{_attributes({'capability': capability, **md})}/>"
    return f'<?xml version="1.0"?><urlset {NAMESPACES}>{link}{root}{"".join(entries)}</urlset>'


def index(capability, entries, **md):
    text = urlset(capability, entries, **md).replace("urlset", "sitemapindex")
    return text.replace("<url>", "<sitemap>").replace("</url>", "</sitemap>")


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(members, compression="xz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


class Source:
    """A ResourceSync source whose lists follow `put` and `delete`. Each takes a day."""

    def __init__(self, site, *capabilities):
        self.site, self.content, self.changes, self.today = site, {}, [], 1
        self.capabilities = site.url("/capabilitylist.xml")
        self.offer(*capabilities or ("resourcelist", "changelist"))
        site["/.well-known/resourcesync"] = urlset("description", [url(self.capabilities)])
        site["/resourcelist.xml"] = lambda _: self.resource_list()
        site["/changelist.xml"] = lambda _: urlset("changelist", self.changes, from_=day(1))

    def offer(self, *capabilities):
        entries = [url(self.site.url(f"/{name}.xml"), capability=name) for name in capabilities]
        self.site["/capabilitylist.xml"] = urlset("capabilitylist", entries)

    def put(self, **contents):
        self.today += 1
        for name, content in contents.items():
            change = "updated" if name in self.content else "created"
            self.content[name] = self.site[f"/r/{name}"] = content
            self.changes.append(self.entry(name, change=change, datetime=day(self.today)))

    def delete(self, name):
        self.today += 1
        del self.content[name], self.site.pages[f"/r/{name}"]
        loc = self.site.url(f"/r/{name}")
        self.changes.append(url(loc, change="deleted", datetime=day(self.today)))

    def entry(self, name, **md):
        return url(self.site.url(f"/r/{name}"), hash=md5(self.content[name]), **md)

    def resource_list(self):
        entries = map(self.entry, self.content)
        return urlset("resourcelist", entries, self.capabilities, at=day(self.today))

    def dump(self, pack=zipped, **members):
        entries = [self.entry(name, path=f"/m/{name}") for name in self.content]
        manifest = urlset("resourcedump-manifest", entries, at=day(self.today))
        files = {f"m/{name}": content for name, content in (self.content | members).items()}
        self.offer_package(pack({**files, "manifest.xml": manifest}))

    def offer_package(self, package, **md):
        self.site["/dump.zip"] = package
        entry = url(self.site.url("/dump.zip"), **md)
        self.site["/resourcedump.xml"] = urlset("resourcedump", [entry], at=day(self.today))

    def fetched(self):
        """The resources asked for since the last call."""
        paths, self.site.requests[:] = self.site.paths(), []
        return sorted(path.removeprefix("/r/") for path in paths if path.startswith("/r/"))

    @property
    def files(self):
        return {f"r/{name}": content for name, content in self.content.items()}


def oai(body, date=None):
    return (
        '<?xml version="1.0" encoding="UTF-8"?><OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
        f"<responseDate>{date or day(20)}</responseDate><request>x</request>{body}</OAI-PMH>"
    )


def oai_error(code):
    return oai(f'<error code="{code}">No.</error>')


def oai_header(name, stamp, deleted=False):
    status = ' status="deleted"' * deleted
    return f"<header{status}><identifier>{name}</identifier><datestamp>{stamp}</datestamp></header>"


def oai_record(name, stamp, title):
    if title is None:
        return f"<record>{oai_header(name, stamp, True)}</record>"
    return (
        f"<record>{oai_header(name, stamp)}<metadata>"
        '<dc xmlns="http://www.openarchives.org/OAI/2.0/oai_dc/">'
        f'<title xmlns="http://purl.org/dc/elements/1.1/">{title}</title></dc></metadata></record>'
    )


class Repository:
    """An OAI-PMH source. `records` holds (identifier, datestamp, title or None if deleted)."""

    def __init__(self, site, count=7, deletions="persistent"):
        self.records = [(f"r{n}", day(1 + n % 15), f"Title {n}") for n in range(count)]
        self.url, self.deletions, self.now = site.url("/oai"), deletions, day(20)
        self.page_size, self.asked = 3, []
        self.spoil = lambda arguments, text: text
        site["/oai"] = self._answer

    def _answer(self, seen):
        self.asked.append(arguments := dict(parse_qsl(seen.path.partition("?")[2])))
        return self.spoil(arguments, self._text(arguments))

    def _text(self, arguments):
        verb = arguments.get("verb")
        if verb == "Identify":
            facts = (
                f"<repositoryName>Example Archive</repositoryName>"
                f"<earliestDatestamp>{day(1)}</earliestDatestamp>"
                f"<deletedRecord>{self.deletions}</deletedRecord><granularity>YYYY-MM-DD</granularity>"
            )
            return oai(f"<Identify>{facts}</Identify>")
        if verb == "GetRecord":
            found = [oai_record(*r) for r in self.records if r[0] == arguments["identifier"]]
            return (
                oai(f"<GetRecord>{found[0]}</GetRecord>") if found else oai_error("idDoesNotExist")
            )
        if verb not in ("ListRecords", "ListIdentifiers"):
            return oai_error("badVerb")
        start = f"0 {arguments.get('from', '0')} {arguments.get('until', '9')}"
        offset, since, until = arguments.get("resumptionToken", start).split(" ")
        chosen = [r for r in self.records if since <= r[1][:10] <= until]
        if not chosen:
            return oai('<error code="noRecordsMatch"/>', self.now)
        end = int(offset) + self.page_size
        items = "".join(
            oai_record(*r) if verb == "ListRecords" else oai_header(r[0], r[1], r[2] is None)
            for r in chosen[int(offset) : end]
        )
        token = f"{end} {since} {until}" if end < len(chosen) else ""
        items += f'<resumptionToken completeListSize="{len(chosen)}">{token}</resumptionToken>'
        return oai(f"<{verb}>{items}</{verb}>", self.now)


class InProcess:
    """Stands where the command has its writing process. Each run opens the mirror anew."""

    def __init__(self):
        self._mirror = None

    async def call(self, _commit_in, folder, call, *args, seconds):
        from accessio.services.harvester.repositories.mirror import Mirror

        self._mirror = self._mirror or Mirror(folder)
        return self._mirror.commit(call, *args)


class Harvester:
    def __init__(self, settings, folder):
        self.settings, self.folder = settings, folder

    def __call__(self, address, audit=False, allow_mass_deletion=False, **target):
        """Returns (created, updated, deleted, failed), and keeps the whole report."""
        options = {"audit": audit, "allow_mass_deletion": allow_mass_deletion}
        target = Target(url=address, **target)
        done = asyncio.run(mirror(target, self.folder, self.settings, InProcess(), **options))
        self.said = " ".join(done.problems + done.notes)
        self.report = done
        return done.created, done.updated, done.deleted, done.failed

    @property
    def files(self):
        return files_in(self.folder)


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    return {
        name: path.read_bytes() for name, path in named.items() if not name.startswith(".accessio")
    }
