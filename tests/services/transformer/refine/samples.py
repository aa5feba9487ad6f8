"""Made-up rows of the shapes that libraries' histories expect."""

import random

WORDS = "annual report harbour survey école bulletin census river budget atlas über map".split()  # noqa: SIM905
OAI = "Record - metadata - oai_dc:dc"


def _words(chance, count):
    return " ".join(chance.choices(WORDS, k=count))


def museum(size):
    chance = random.Random(size)
    categories = ["Costume", "Costumes", "Bandsaws", "Mail bags", "food and drink", *WORDS]
    yield ["Record ID", "Object Title", "Description", "Categories"]
    for number in range(size):
        identifier = chance.randrange(size * 3) if number % 50 else ""
        listed = chance.choice(["|", "|", "||"]).join(chance.choices(categories, k=3))
        yield [identifier, f"{_words(chance, 4)} {number}", _words(chance, 12), listed]


def marc(size):
    chance = random.Random(size)
    yield ["RecordNumber", "Tags", "Indicators", "Content", "Column"]
    for number in range(size // 6):
        yield [number, "LDR", "", "01234nam a2200301 a 4500", ""]
        yield [number, "001", "", f"ocm{number:08}", ""]
        yield [number, "100", "1 ", f"$aExample, A. {number}$d1900-", ""]
        title = f"$a{_words(chance, 3)} :$b{_words(chance, 4)} /$cA. Example."
        yield [number, "245", chance.choice(["10", "00", "14", "04"]), title, ""]
        yield [number, "260", "  ", f"$aPlace :$bExample Press,$c{1950 + number % 70}.", ""]
        yield [number, "650", " 0", f"$a{_words(chance, 2)}.", ""]


def fixed_fields(size):
    yield ["001", "100$a"]
    for number in range(size):
        yield [number, f"2020{number % 10000:04}d{1900 + number % 120}    m  y0frey50      ba"]


def dublin_core(size, prefix=""):
    """Records of three rows, as OpenRefine imports OAI-PMH."""
    chance = random.Random(size)
    elements = "subject identifier publisher title description creator date type rights language"
    elements += " format source contributor"
    header = ["setSpec", "datestamp", "identifier"]
    spare = ["Record - metadata", OAI, f"{OAI} - xsi:schemaLocation"]
    yield [
        "id",
        *(f"Record - header - {name}" for name in header),
        *(f"{prefix}dc:{name}" for name in elements.split()),
        *spare,
    ]
    for number in range(size // 3):
        kind = chance.choice(["Misc", "TechReport", "Thesis.Master", "Article"])
        yield [
            *(f"r{number}", "ddc:620", f"2019-03-{number % 28 + 1:02}", f"oai:example:{number}"),
            *(f"{_words(chance, 1)}, {_words(chance, 2)} ", f"urn:nbn:de:example-{number}"),
            *("Example University", f"{_words(chance, 5)} {number}", _words(chance, 15)),
            *(f"Example, A. {number}", chance.choice(["2018", "201", "2007"]), kind),
            *("http://rights.example/1", chance.choice(["ger", "eng", "mul"]), "application/pdf"),
            *("", "Sample, B. ; Sample, C.", "", "", "schema"),
        ]
        link = f"http://repository.example/{number}.pdf"
        title = f"{_words(chance, 4)} {number}"
        yield ["", "ddc:no", "", "", "", link, "Department. Unit", title, *[""] * 12]
        yield ["", "pub-type:8", *[""] * 5, chance.choice(["", "Third title"]), *[""] * 12]


def described(size):
    chance = random.Random(size)
    yield ["id", "language", "titleLang", "resourceType", "subject"]
    for number in range(size):
        languages = chance.choices(["ger", "eng", "mul", "fre"], k=2)
        kind = chance.choice(["Misc", "TechReport", "Thesis.Master", "Article"])
        yield [number if number % 3 < 2 else "", *languages, kind, f" {_words(chance, 4)} "]


FOR_CORPUS = {
    "powerhouse-museum": museum,
    "marc21-to-table": marc,
    "unimarc-split-100a": fixed_fields,
    "hos-oai-cleanup": lambda size: dublin_core(size, f"{OAI} - "),
    "hos-add-columns": dublin_core,
    "hos-mass-edits": described,
}


def modernised(steps):
    """OpenRefine 3.6 silently leaves out a split whose mode has its older name."""
    renamed = {"mode": "separator", "regex": False}
    return [step | renamed if step.get("mode") == "plain" else step for step in steps]
