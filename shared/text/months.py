"""Names of months and seasons in the languages that dates are read in."""

import unicodedata

_ENGLISH = "January February March April May June July August September October November December"
ENGLISH = _ENGLISH.split()

# A slash separates a month's forms. Beginnings of three letters or more are found too.
_LANGUAGES = """
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
januar/jänner februar/feber märz/maerz/mrz april mai juni juli august september oktober november dezember
enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
januari februari maart/mrt april mei juni juli augustus september oktober november december
januari februari mars/marts april maj juni juli augusti september oktober november desember
gener febrer març abril maig juny juliol agost setembre octubre novembre desembre
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
styczeń/stycznia luty/lutego marzec/marca kwiecień/kwietnia maj/maja czerwiec/czerwca lipiec/lipca sierpień/sierpnia wrzesień/września październik/października listopad/listopada grudzień/grudnia
leden/ledna únor/února březen/března duben/dubna květen/května červen/června červenec/července srpen/srpna září říjen/října listopadu prosinec/prosince
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta
január február március április május június július augusztus szeptember október november december
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
январь/января февраль/февраля марта апрель/апреля май/мая июнь/июня июль/июля августа сентябрь/сентября октябрь/октября ноябрь/ноября декабрь/декабря
січень/січня лютий/лютого березень/березня квітень/квітня травень/травня червень/червня липень/липня серпень/серпня вересень/вересня жовтень/жовтня листопада грудень/грудня
ιανουαρίου/ιανουάριος φεβρουαρίου/φεβρουάριος μαρτίου/μάρτιος απριλίου/απρίλιος μαΐου/μάιος ιουνίου/ιούνιος ιουλίου/ιούλιος αυγούστου/αύγουστος σεπτεμβρίου/σεπτέμβριος οκτωβρίου/οκτώβριος νοεμβρίου/νοέμβριος δεκεμβρίου/δεκέμβριος
ionawr chwefror mawrth ebrill mai mehefin gorffennaf awst medi hydref tachwedd rhagfyr
"""  # noqa: E501

_SEASONS = """
spring summer autumn fall winter printemps été automne hiver frühling frühjahr sommer herbst
primavera verano otoño invierno estate autunno inverno verão outono lente voorjaar zomer herfst
"""


def fold(text: str) -> str:
    """Lower case without accents, and full-width digits as plain ones."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return unicodedata.normalize("NFC", plain)


def _month_words() -> tuple[dict[str, int], dict[str, int]]:
    whole = {name.lower(): number for number, name in enumerate(ENGLISH, 1)}
    english = {name[:3]: number for name, number in whole.items()} | {"sept": 9}
    for line in fold(_LANGUAGES).strip().splitlines():
        for number, forms in enumerate(line.split(), 1):
            whole |= dict.fromkeys(forms.split("/"), number)
    beginnings: dict[str, set[int]] = {}
    for name, number in whole.items():
        for length in {3, 4, 5, len(name) - 2} - {1, 2}:
            beginnings.setdefault(name[:length], set()).add(number)
    short = {start: min(numbers) for start, numbers in beginnings.items() if len(numbers) == 1}
    return whole | english, short


# Short forms in other languages ("set", "out", "list") are also words, so they count for less.
MONTHS, SHORT_MONTHS = _month_words()
SEASONS = frozenset(fold(_SEASONS).split())
