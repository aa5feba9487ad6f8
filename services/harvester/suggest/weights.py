"""What each sign on a page counts for. Unless said otherwise, a weight multiplies a merit.

They were set on real listing pages. Only their order of size has a reason, which is given.
"""


class Link:
    """As the item's document. The first four add to a merit of 1."""

    PDF = 1.2  # the surest sign of a publication
    NAMED_FILE = 1.0  # "Minutes" or "Opinion" is a file, whatever its address
    WORDED = 0.6  # a title is more often the link than "more" is
    IN_HEADING = 0.4
    NO_DOCUMENT = 0.2  # sound, pictures, and pages of people or tags
    ASIDE = 0.4  # the page's makers call it an author or a category
    SUPPLEMENT = 0.4  # an appendix is the document only where the item has no other
    BESIDE_DATE = 1.2  # of several files, the date describes the one that it stands beside
    RULING = 1.2  # briefs and summaries are about it
    STANDS_IN = 0.6  # wording below which a link, in a column of PDFs, is no missing PDF's page


class Title:
    LINKED = 0.5  # added: a title usually opens its document
    IN_HEADING = 0.7  # added
    CALLED_SO = 1.55  # by a class or a column's heading
    CASE_NAME = 3  # a decision is cited by it, however well its summary reads
    PARTY = 3  # by its column's heading, it is a case's name without the "v."
    CALLED_OTHERWISE = 0.5  # a summary, an author or a category
    LABELLED = 0.2  # "Citation: …" says that it is something else
    WRAPS_A_TITLE = 0.7  # the link inside it says the same with less
    WRAPS_A_PART = 0.6  # it would bring the date or the link's words with it
    PROSE = 0.5  # sentences with their full stops are a summary, though nothing calls them so
    SEVERAL_LINES = 0.5
    ONLY_DATES = 0.1  # "May 5, 2025, posted May 1" names nothing
    ONLY_LABELS = 0.2  # nor does "Agenda Minutes"
    NUMBER = 0.2  # "99 Op. Gen. 94" has letters, but no words
    PLACE = 0.05  # where a meeting is held is not what it is called
    SAME_IN_ALL = 0.15  # what is left of a column whose cells are equal: "Regular meeting"
    WHOLE = 0.8  # wording from which a link inside is a title by itself
    LEAST = 0.1
    BEATS_A_NUMBER = 0.3  # below this, the number on the link names the item better


class Date:
    YEAR_IN_BRACKETS = 0.5  # as in a citation
    YEAR_ALONE = 0.3
    YEAR_AMONG_WORDS = 0.1  # often what the publication is about
    MONTH = 0.7
    MONTH_AMONG_WORDS = 0.4
    AMONG_WORDS = 0.45  # what is left of a whole date in a long text
    SHORT = 30  # characters that a date and its label take
    MARKED = 0.15  # added for <time>, and again for a class that says date
    OF_ISSUE = 1.2  # called published, filed or the like
    OF_DECISION = 1.25  # beside it, "filed" is said of the appeal
    OF_HEARING = 0.9  # a board's own day, but before a court's
    SORT_KEY = 0.3  # a hidden count of seconds, which falls on the next day in the evening
    OF_SOMETHING_ELSE = 0.7  # called updated, argued or the like
    LEAST = 0.25
    DAY_OF_YEAR = 2  # characters of a date that a column must add to a year, on average
    DAY_OF_MONTH = 4  # the same, below a month: more than that month again


class Authors:
    CALLED_SO = 0.6  # share of cells that say "By" or have such a class; or else all three of:
    LIKE_NAMES = 0.7
    SEVERAL = 0.3  # two capitalised words alone may be a place or a subject
    VARIED = 0.6
    BASE = 0.5
    FULLER = 2  # of two columns of names, the longer holds all and the shorter only the first
    FULL = 120  # characters, beyond which length says no more
    LEAST = 0.3


class List:
    """Of one way to cut the page into items."""

    LENGTH = 0.35  # a power: ten dated items must beat a menu of a hundred
    DATED = 2.5  # added: publications have dates, and menus do not
    UNTITLED = 0.5  # what a list without titles keeps
    BEST_TITLE = 1.6  # beyond this, a better title does not make a better list
    OF_RECORDS = 1.6  # cases and meetings' papers, against the news that stand beside them
    CREDITED = 0.1  # added for authors
    FURNITURE = 0.9  # taken off for links in menus, where a small site may yet keep its files
    LIST_AS_ITEM = 0.8  # a power of the like links in one item: it would take only the first
    USUAL_SIZE = 40  # elements; a larger item is likely a part of the page
    OVERSIZE = 0.5  # a power of that excess
    ONE_ITEM = 0.5  # anything on a page can pass for a list of one
    GAPS = 0.15  # a power of the share that has a document: a table's heading has none
    HEADING_AS_ITEM = 0.1  # such a plan takes only the first item under each heading
    POINTED = 10  # for each part that a person pointed at: more than any sign
    # For a date that stands above the items.
    DAY_ABOVE = 2.8  # nearly as good as a date in each item
    MONTH_ABOVE = 2.6  # a little less, so that items which add their day win
    ONE_DATE = 1.6  # for the whole page: it may be the day on which the page was made
    YEAR_ABOVE = 1.3  # true, but it says little
    STRAY = -3  # against 1 for each true item, in widening a list: a wrong record costs more
    # In the first, quick guess.
    GUESS_DATED = 2  # added
    GUESS_UNWORDED = 0.3
    GUESS_FURNITURE = 0.1


class Warn:
    """When a proposal says that it may be wrong."""

    FEWEST = 3  # items; fewer are a publisher's slips, or a page's odds and ends
    SHARE = 0.1  # of the items, for the same reason
    FILES = 2  # dated files that are left, where only links to pages are taken
    RIVAL_LIST = 0.6  # of the chosen list's merit: one sign more would turn the choice
    RIVAL_DATE = 0.95  # of the chosen date's merit: no label tells the two apart


class Cost:
    """How likely a selector is to break, or to find more than it did. Steps add up."""

    ITEMPROP = 0.9  # it states a meaning, and outlives designs
    CLASS = 1
    TELLING_TAG = 1.1
    ID = 1.2
    CELL_POSITION = 1.5  # columns seldom move
    THE_ITEM = 1.5
    PLAIN_TAG = 2.5
    FILE_ENDING = 2.9
    LAYOUT_CLASS = 3  # it changes with the design
    INNER_ROW = 3
    LABEL = 3
    FILE_STEM = 3.2
    LINK_WORDS = 3.4
    POSITION = 3.5  # one missing line moves all that follow
    ANY_LINK = 3.5  # an item's first link is its document today, and a category's tomorrow
    BARE_TAG = 4  # it finds whatever is added anywhere on the page
    BARE_PARENT = 2
    BESIDE = 5  # what follows an item may be the next one's
    BY_ADDRESS = 5  # today's items may all be files, and tomorrow's a page
    HAVING_ID = 0.5
    CHILD_STEP = 0.5  # for each level between
    ANCESTOR = 0.2
    FARTHER = 0.1  # for each level
    NAME_LETTER = 1 / 500  # of equal classes, the shorter
    # The cost at which a merit would fall to nothing. Cost decides only between near equals.
    RUINS_A_LIST = 40
    RUINS_A_COLUMN = 60
    BREAKS_A_TIE = 1 / 100


class Mend:
    """Against 1 for each known value that is found again."""

    SAME_FILE = 0.1  # an address is surer than a link's words
    SAME_FORM = 0.02  # a value that needs no other reading
    ITEMS_COST = 0.05
    COLUMN_COST = 0.02
    TIE = 0.001
    MOST_PARTS = 0.7  # share of the parts that makes an unknown element a new item
    NEW_ITEMS = 5  # so many new items, or strays, count as one known value
