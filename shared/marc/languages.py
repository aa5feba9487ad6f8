"""MARC's language codes, which are those of ISO 639-2/B."""

import re

# Each code, with its other spellings. The languages without a two-letter code follow.
_SPELLINGS = """
    aar/aa/afar abk/ab/abkhazian afr/af/afrikaans aka/ak/akan amh/am/amharic ara/ar/arabic
    arg/an/aragonese asm/as/assamese ava/av/avaric ave/ae/avestan aym/ay/aymara aze/az/azerbaijani
    bak/ba/bashkir bam/bm/bambara bel/be/belarusian ben/bn/bengali bih/bh bis/bi/bislama
    tib/bod/bo/tibetan bos/bs/bosnian bre/br/breton bul/bg/bulgarian cat/ca/catalan
    cze/ces/cs/czech cha/ch/chamorro che/ce/chechen chu/cu chv/cv/chuvash cor/kw/cornish
    cos/co/corsican cre/cr/cree wel/cym/cy/welsh dan/da/danish ger/deu/de/german div/dv/divehi
    dzo/dz/dzongkha gre/ell/el/greek eng/en/english epo/eo/esperanto est/et/estonian
    baq/eus/eu/basque ewe/ee fao/fo/faroese per/fas/fa/persian fij/fj/fijian fin/fi/finnish
    fre/fra/fr/french fry/fy ful/ff/fulah gla/gd gle/ga/irish glg/gl/galician glv/gv/manx
    grn/gn/guarani guj/gu/gujarati hat/ht/haitian hau/ha/hausa heb/he/hebrew her/hz/herero
    hin/hi/hindi hmo/ho hrv/hr/croatian hun/hu/hungarian arm/hye/hy/armenian ibo/ig/igbo ido/io
    iii/ii iku/iu/inuktitut ile/ie/interlingue ina/ia/interlingua ind/id/indonesian ipk/ik/inupiaq
    ice/isl/is/icelandic ita/it/italian jav/jv/javanese jpn/ja/japanese kal/kl/kalaallisut
    kan/kn/kannada kas/ks/kashmiri geo/kat/ka/georgian kau/kr/kanuri kaz/kk/kazakh khm/km
    kik/ki/kikuyu kin/rw/kinyarwanda kir/ky/kirghiz kom/kv/komi kon/kg/kongo kor/ko/korean
    kua/kj/kuanyama kur/ku/kurdish lao/lo lat/la/latin lav/lv/latvian lim/li/limburgan
    lin/ln/lingala lit/lt/lithuanian ltz/lb/luxembourgish lub/lu/luba-katanga lug/lg/ganda
    mah/mh/marshallese mal/ml/malayalam mar/mr/marathi mac/mkd/mk/macedonian mlg/mg/malagasy
    mlt/mt/maltese mon/mn/mongolian mao/mri/mi/maori may/msa/ms/malay bur/mya/my/burmese
    nau/na/nauru nav/nv/navajo nbl/nr nde/nd ndo/ng/ndonga nep/ne/nepali dut/nld/nl/dutch nno/nn
    nob/nb/bokmål nor/no/norwegian nya/ny/chichewa oci/oc/occitan oji/oj/ojibwa ori/or/oriya
    orm/om/oromo oss/os/ossetian pan/pa/panjabi pli/pi/pali pol/pl/polish por/pt/portuguese
    pus/ps/pushto que/qu/quechua roh/rm/romansh rum/ron/ro/romanian run/rn/rundi rus/ru/russian
    sag/sg/sango san/sa/sanskrit sin/si/sinhala slo/slk/sk/slovak slv/sl/slovenian sme/se
    smo/sm/samoan sna/sn/shona snd/sd/sindhi som/so/somali sot/st spa/es/spanish
    alb/sqi/sq/albanian srd/sc/sardinian srp/sr/serbian ssw/ss/swati sun/su/sundanese
    swa/sw/swahili swe/sv/swedish tah/ty/tahitian tam/ta/tamil tat/tt/tatar tel/te/telugu
    tgk/tg/tajik tgl/tl/tagalog tha/th/thai tir/ti/tigrinya ton/to/tonga tsn/tn/tswana
    tso/ts/tsonga tuk/tk/turkmen tur/tr/turkish twi/tw uig/ug/uighur ukr/uk/ukrainian urd/ur/urdu
    uzb/uz/uzbek ven/ve/venda vie/vi/vietnamese vol/vo/volapük wln/wa/walloon wol/wo/wolof
    xho/xh/xhosa yid/yi/yiddish yor/yo/yoruba zha/za/zhuang chi/zho/zh/chinese zul/zu/zulu
"""
_OTHERS = """
    ace ach ada ady afa afh ain akk ale alg alt ang anp apa arc arn arp art arw ast ath aus awa bad
    bai bal ban bas bat bej bem ber bho bik bin bla bnt bra btk bua bug byn cad cai car cau ceb cel
    chb chg chk chm chn cho chp chr chy cmc cop cpe cpf cpp crh crp csb cus dak dar day del den dgr
    din doi dra dsb dua dum dyu efi egy eka elx enm ewo fan fat fil fiu fon frm fro frr frs fur gaa
    gay gba gem gez gil gmh goh gon gor got grb grc gsw gwi hai haw hil him hit hmn hsb hup iba ijo
    ilo inc ine inh ira iro jbo jpr jrb kaa kab kac kam kar kaw kbd kha khi kho kmb kok kos kpe krc
    krl kro kru kum kut lad lah lam lez lol loz lua lui lun luo lus mad mag mai mak man map mas mdf
    mdr men mga mic min mis mkh mnc mni mno moh mos mul mun mus mwl mwr myn myv nah nai nap nds new
    nia nic niu nog non nqo nso nub nwc nym nyn nyo nzi osa ota oto paa pag pal pam pap pau peo phi
    phn pon pra pro raj rap rar roa rom rup sad sah sai sal sam sas sat scn sco sel sem sga sgn shn
    sid sio sit sla sma smi smj smn sms snk sog son srn srr ssa suk sus sux syc syr tai tem ter tet
    tig tiv tkl tlh tli tmh tog tpi tsi tum tup tut tvl tyv udm uga umb und vai vot wak wal war was
    wen xal yao yap ypk zap zbl zen znd zun zxx zza
"""
_CODES = {other: entry[:3] for entry in _SPELLINGS.split() for other in entry.split("/")}
LISTED = frozenset([*_CODES.values(), *_OTHERS.split()])


def marc_language(term: str) -> str | None:
    """From a code, a tag such as en-US, or an English name."""
    first = re.split("[-_]", term.strip().lower())[0]
    return _CODES.get(first) or (first if re.fullmatch("[a-z]{3}", first) else None)
