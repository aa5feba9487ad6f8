"""A librarian's words for the API's codes."""

from accessio.shared.records.flags import FLAG_LABELS

FLAGS = FLAG_LABELS
STATUSES = {
    "pending": ("To review", "busy"),
    "approved": ("Approved", "good"),
    "rejected": ("Rejected", "bad"),
    "withdrawn": ("Withdrawn", ""),
    "superseded": ("Replaced", ""),
    "running": ("Running", "busy"),
    "done": ("Finished", "good"),
    "failed": ("Failed", "bad"),
}
ACCESS = {
    "public": "Public",
    "description": "Description only",
    "campus": "Campus networks only",
    "staff": "Staff only",
}
CAUSES = {
    "new": "First capture",
    "content": "The publisher changed its files",
    "description": "The publisher changed the description",
    "source": "The source was edited",
    "edit": "Edited by staff",
    "upload": "Uploaded by staff",
}
OUTCOMES = {
    "new": ("New", "good"),
    "revised": ("Revised", "busy"),
    "unchanged": ("Unchanged", ""),
    "not_compared": ("Not compared", ""),
    "failed": ("Failed", "bad"),
    "already_held": ("Already held", ""),
    "on_hold": ("On hold", "warn"),
    "gone": ("No longer listed", "warn"),
    "withdrawn": ("Withdrawn", "warn"),
    "note": ("Note", ""),
}
ALERTS = {
    "failed": ("Failing", "bad"),
    "blank": ("Field gone blank", "warn"),
    "hold": ("On hold", "warn"),
    "overdue": ("Overdue", "warn"),
    "gap": ("Number missing", "warn"),
}
TRIGGERS = {
    "schedule": "On schedule",
    "manual": "By hand",
    "recheck": "Recheck",
    "webhook": "Sent in",
    "cloud": "Web Scraper Cloud",
    "upload": "Uploaded rows",
    "crawl": "From a crawl",
    "added": "Added by staff",
}
MODS_FIELDS = {
    "titleInfo/title": "Title",
    "titleInfo/partNumber": "Number",
    "name/namePart": "Names",
    "name/role/roleTerm": "Roles",
    "originInfo/dateIssued": "Date",
    "originInfo/publisher": "Publisher",
    "abstract": "Abstract",
    "accessCondition": "Rights",
    "location/url": "Address",
    "titleInfo/subTitle": "Subtitle",
    "name/displayForm": "Names as given",
    "originInfo/place/placeTerm": "Place of publication",
    "relatedItem/titleInfo/title": "Series or journal",
    "relatedItem/titleInfo/partNumber": "Number in the series",
    "relatedItem/part/detail/number": "Volume and issue",
    "part/detail/number": "Volume and issue",
    "relatedItem/identifier": "Identifiers of the series",
    "identifier": "Identifiers",
    "subject/topic": "Subjects",
    "language/languageTerm": "Language",
    "originInfo/edition": "Edition",
    "physicalDescription/extent": "Extent",
    "genre": "Genre",
    "note": "Notes",
}


def flag_label(code: str) -> str:
    return FLAGS.get(code) or code.replace("_", " ").capitalize()
