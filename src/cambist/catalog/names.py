"""What people call currencies and coins, in English and both Chinese scripts."""

import unicodedata
from functools import cache

from cambist.catalog import coins
from cambist.catalog.currencies import CURRENT, currency, known_currency
from cambist.model.assets import Asset

# CLDR has the formal names. These are the everyday ones, the symbols, and Kraken's codes.
_EVERYDAY = {
    "USD": "US$|$US|U$S|美金|美刀|美圆|美圓|U.S. dollar|American dollar|United States dollar|greenback|ZUSD",
    "CNY": "RMB|renminbi|yuan|CN¥|人民币|人民幣|人民币元|在岸人民币|在岸人民幣|软妹币|軟妹幣|人仔",
    "CNH": "offshore yuan|offshore renminbi|offshore RMB|离岸人民币|離岸人民幣",
    "TWD": "NT$|NTD|NT|Taiwan dollar|Taiwanese dollar|台币|台幣|臺幣|新臺幣",
    "HKD": "HK$|HK dollar|港币|港幣|港纸|港紙",
    "MOP": "MOP$|pataca|澳门币|澳門幣|澳门元|澳門元|葡币|葡幣",
    "EUR": "€|欧罗|歐羅|ZEUR",
    "GBP": "£|pound|pounds|sterling|pound sterling|pounds sterling|quid|UK pound|英磅|ZGBP",
    "JPY": "yen|JP¥|円|日币|日幣|日圆|ZJPY",
    "KRW": "₩|won|Korean won|韩币|韓幣|韩圆|韓圜|ZKRW",
    "AUD": "A$|AU$|Aussie|Aussie dollar|澳刀|澳洲元|澳元|澳币|澳幣|ZAUD",
    "CAD": "CA$|loonie|加刀|加元|加币|加幣|ZCAD",
    "NZD": "NZ$|kiwi dollar|NZ dollar|纽元|紐元|纽币|紐幣",
    "SGD": "S$|新元|新币|新幣|坡币|坡幣|新加坡币",
    "CHF": "瑞郎|SFr",
    "MYR": "RM|ringgit|马币|馬幣|令吉|林吉特",
    "THB": "฿|baht|泰币|泰幣|泰铢|泰銖",
    "VND": "₫|dong|越盾",
    "IDR": "Rp|rupiah|印尼盾",
    "INR": "₹",
    "PHP": "₱",
    "ILS": "₪|NIS|shekel",
    "RUB": "₽|ruble|rouble|卢布|盧布",
    "TRY": "₺",
    "UAH": "₴|hryvnia",
    "PLN": "zł|zloty",
    "BRL": "R$|reais",
    "MXN": "MX$",
    "MNT": "tugrik",
    "DEM": "Deutsche Mark|Deutschmark",
    "XDR": "SDR",
    "ZAR": "rand|兰特|蘭特|南非币|南非幣",
    "NGN": "₦|naira|奈拉",
    "HUF": "forint|forints|福林",
    "CZK": "Kč|koruna",
    "RON": "lei",
    "KZT": "₸|tenge",
    "BDT": "৳|taka",
    "GEL": "₾|lari",
    "GHS": "₵|GH₵|cedi|cedis",
    "XAG": "白银|白銀",
    "XPT": "铂金|鉑金",
    "XPD": "钯金|鈀金",
}

# The signs that CLDR gives a currency in its own country, where no other currency has them. Letter case counts, since
# FT and MTN are tickers. Single Latin letters, and signs such as Db and Le that are words in a statement, are left out.
_LOCAL_SIGNS = {
    "AED": "د.إ",
    "AFN": "؋",
    "ALL": "Lekë",
    "AMD": "֏",
    "AOA": "Kz",
    "AWG": "Afl",
    "AZN": "₼",
    "BAM": "КМ",
    "BHD": "د.ب",
    "BIF": "FBu",
    "CRC": "₡",
    "DJF": "Fdj",
    "DOP": "RD$",
    "DZD": "د.ج",
    "EGP": "ج.م|E£",
    "ERN": "Nfk",
    "ETB": "ብር",
    "HUF": "Ft",
    "IQD": "د.ع",
    "JOD": "د.أ",
    "KES": "Ksh|KSh",
    "KGS": "сом",
    "KHR": "៛",
    "KWD": "د.ك",
    "LAK": "₭",
    "LBP": "ل.ل",
    "LKR": "රු",
    "LYD": "د.ل",
    "MAD": "د.م",
    "MKD": "ден",
    "MZN": "MTn",
    "NPR": "नेरू",
    "OMR": "ر.ع",
    "PAB": "B/",
    "PEN": "S/",
    "PYG": "₲",
    "QAR": "ر.ق",
    "RUB": "руб",
    "SAR": "ر.س",
    "SDG": "ج.س",
    "SYP": "ل.س",
    "TND": "د.ت",
    "TOP": "T$",
    "TRY": "TL",
    "TZS": "TSh",
    "UAH": "грн",
    "UGX": "USh",
    "UZS": "soʻm|сўм",
    "VES": "Bs.S",
    "WST": "WS$",
    "XAF": "FCFA",
    "XCD": "EC$",
    "XOF": "F CFA",
    "XPF": "FCFP|CFPF",
    "YER": "ر.ي",
}
SIGNS = {sign: code for code, signs in _LOCAL_SIGNS.items() for sign in signs.split("|")}

_SHARED = {
    "$|dollar|dollars|bucks|刀": "USD TWD HKD CAD AUD SGD",
    "¥": "CNY JPY",
    "元|圆|圓|块|塊|块钱|塊錢": "CNY TWD HKD",
    "蚊": "HKD MOP",
    "kr|krona|krone": "SEK NOK DKK ISK",
    "peso|pesos|比索|披索": "MXN PHP ARS CLP COP",
    "franc|francs|法郎": "CHF XOF XAF FRF",
    "rupee|rupees|rs|卢比|盧比": "INR PKR LKR NPR",
    "lira|里拉": "TRY ITL",
    "₮": "MNT USDT",
    "c$": "CAD NIO",
    "dirham|dirhams|迪拉姆": "AED MAD",
    "riyal|riyals|里亚尔|里亞爾": "SAR QAR OMR",
    "dinar|dinars|第纳尔|第納爾": "KWD BHD JOD IQD DZD RSD",
    "shilling|shillings|先令": "KES TZS UGX",
}

VENUE_CODES = frozenset(
    name
    for name in (*coins.NICKNAMES, *"|".join(_EVERYDAY.values()).split("|"))
    if len(name) > 2 and name.isascii() and name.isalnum() and name.isupper()
)
"""The names that are written like codes, such as XBT, ZUSD and RMB."""


def fold(text: str) -> str:
    """Normalise the letter case, width and spacing of a name, for comparing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def named(text: str) -> tuple[Asset, ...]:
    """Every asset that goes by exactly this name."""
    if code := SIGNS.get(text.rstrip(".")):
        return (CURRENT[code],)
    name = fold(text)
    if name in _everyday_names():
        return _everyday_names()[name]
    if asset := _formal_names().get(name):
        return (asset,)
    # A plural, as in rubles and bitcoins. A short word or one in capitals may be a ticker.
    return _everyday_names().get(name[:-1], ()) if text.endswith("s") and len(name) > 5 else ()


def containing(text: str) -> list[Asset]:
    """Assets with the text in a code or a name: closest first, and today's currencies before past ones."""
    part = fold(text)
    assets = _all_names()

    def distance(name: str) -> tuple[bool, bool, int]:
        is_withdrawn = not (assets[name].is_coin or assets[name].id in CURRENT)
        return not name.startswith(part), is_withdrawn, len(name)

    names = sorted((name for name in assets if part in name), key=distance)
    return list(dict.fromkeys(assets[name] for name in names))


def resembling(text: str) -> list[Asset]:
    """Up to three assets whose names are near a misspelt one."""
    from difflib import get_close_matches

    close = get_close_matches(fold(text), _all_names(), n=5, cutoff=0.74)
    return list(dict.fromkeys(_all_names()[name] for name in close))[:3]


@cache
def _everyday_names() -> dict[str, tuple[Asset, ...]]:
    single = {coin.name: coin for coin in coins.BY_ID.values()} | coins.NICKNAMES
    single |= {name: known_currency(code) for code, names in _EVERYDAY.items() for name in names.split("|")}
    return {fold(name): (asset,) for name, asset in single.items()} | {
        name: tuple(CURRENT.get(code) or coins.BY_CODE.get(code) or known_currency(code) for code in codes.split())
        for names, codes in _SHARED.items()
        for name in names.split("|")
    }


@cache
def _formal_names() -> dict[str, Asset]:
    from babel import Locale
    from babel.numbers import get_currency_name

    pairs = [(get_currency_name(code, count=2, locale="en"), code) for code in map(str, Locale("en").currencies)]
    for locale in ("en", "zh_Hans", "zh_Hant", "zh_Hant_HK"):
        pairs += [(name, str(code)) for code, name in Locale.parse(locale).currencies.items()]
    # Where a past currency shares its name with today's, today's comes last and wins.
    pairs.sort(key=lambda pair: pair[1] in CURRENT)
    return {fold(name): asset for name, code in pairs if (asset := currency(code))}


@cache
def _all_names() -> dict[str, Asset]:
    codes = {code.lower(): asset for code, asset in (coins.BY_CODE | CURRENT).items()}
    everyday = {name: assets[0] for name, assets in _everyday_names().items() if len(assets) == 1}
    return _formal_names() | everyday | codes
