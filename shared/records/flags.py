"""Every flag's code, with a librarian's words for it."""

FLAG_LABELS = {
    "missing_field": "Missing field",
    "garbled_text": "Garbled text",
    "possible_duplicate": "Possible duplicate",
    "possible_revision": "Possibly a revision",
    "no_document": "No file",
    "missing_file": "A file is missing",
    "unreadable_date": "Unreadable date",
    "ambiguous_date": "Unclear date",
    "conflicting_rows": "Listed twice",
    "no_key": "No identifier",
    "missing_column": "Missing column",
    "unusable_value": "Value left out",
    "mended_mods": "Mended MODS",
    "single_page": "Perhaps a single page",
    "scan": "Scan",
    "maybe_already_held": "Perhaps already held",
    "unmatched_name": "Name without authority",
    "name_not_checked": "Name not checked",
    "taken_down": "Taken down",
    "dpla": "Not ready for DPLA",
}
