"""A text's language, by its script and its commonest words."""

import re
from collections import Counter

# ISO 639-2/B, as MODS has it.
_COMMON_WORDS = {
    "eng": "the of and to in for is that with on are by this be from",
    "fre": "le la les des de du et en un une est pour dans que qui sur au pas je vous",
    "ger": "der die das und in den von zu mit ist für des im nicht eine auf",
    "spa": "el la los las de del y en que por para con una un es se al",
    "por": "o a os as de do da dos das e em que para com uma não no na",
    "ita": "il la le di del della e in che per con una un è dei non gli nel",
    "dut": "de het een van en in is dat op voor met zijn te niet aan",
    "swe": "och att det som en på är av för med till den har inte i",
    "dan": "og at det som en på er af for med til den har ikke i blev efter",
    "nor": "og å det som en på er av for med til den har ikke i ble etter",
    "fin": "ja on ei että se oli ovat tai myös sekä kanssa mukaan joka",
    "pol": "i w na z do się nie że jest oraz dla przez od",
    "cze": "a v na se je že pro z do jsou nebo které při",
    "cat": "el la els les de del i en que per amb una un és dels",
    "rum": "și de în la cu din pentru este care pe sau ale",
    "hun": "a az és hogy nem egy is van meg vagy szerint",
    "tur": "ve bir bu ile için olarak da de olan daha",
    "ind": "dan yang di untuk dengan dari ini pada dalam",
    "vie": "và của các là trong được có cho với những",
    "wel": "y yn yr a ac i o ar mae ei wedi gan",
    "rus": "и в не на что с по для как это из от",
    "ukr": "і в не на що з та для як це від до",
}
_WORDS = {code: words.split() for code, words in _COMMON_WORDS.items()}
# Japanese comes before Chinese, whose characters it also uses.
_SCRIPTS = {
    "jpn": "[\u3040-\u30ff]",
    "kor": "[\uac00-\ud7a3]",
    "chi": "[\u4e00-\u9fff]",
    "gre": "[\u0370-\u03ff]",
    "heb": "[\u05d0-\u05ea]",
    "tha": "[\u0e01-\u0e5b]",
    "per": "[پچژگکی]",
    "ara": "[\u0621-\u064a]",
}
SCRIPT_SHARE = 0.15  # of the characters
PERSIAN_SHARE = 0.05  # it has only a few letters of its own
FEWEST_WORDS = 3
WORD_SHARE = 0.06  # of all words; less is chance


def find_language(text: str) -> str | None:
    other_scripts = "".join(re.findall("[\u0370-\ud7a3]+", text))
    for code, script in _SCRIPTS.items():
        share = PERSIAN_SHARE if code == "per" else SCRIPT_SHARE
        if len(re.findall(script, other_scripts)) > share * len(text):
            return code
    words = Counter(text.lower().split())
    # Single letters also stand in formulas and tables, so they count for less.
    hits = {
        code: sum(words[word] * (1 if len(word) > 1 else 0.5) for word in common)
        for code, common in _WORDS.items()
    }
    best, second = sorted(hits, key=hits.__getitem__, reverse=True)[:2]
    enough = max(FEWEST_WORDS, WORD_SHARE * sum(n for word, n in words.items() if word.isalpha()))
    return best if hits[best] >= enough and hits[best] > hits[second] else None
