"""The names that people give time zones, beside those of the IANA database. All keys are in lower case."""


def _by_name(names_of: dict[str, str]) -> dict[str, str]:
    return {name: zone for zone, names in names_of.items() for name in names.split("|")}


ABBREVIATIONS = _by_name(
    {
        # People write these winter names all year, so each stands for its place.
        "America/New_York": "est|et",
        "America/Chicago": "ct",
        "America/Denver": "mt",
        "America/Los_Angeles": "pst|pt",
        "America/Anchorage": "akst",
        "America/Sao_Paulo": "brt",
        "CET": "mez",
        "Europe/Moscow": "msk",
        "Pacific/Auckland": "nzst|nzt",
        # A summer name is one offset, as is that of a place without summer time.
        "-10:00": "hst",
        "-08:00": "akdt",
        "-07:00": "pdt",
        "-06:00": "mdt",
        "-05:00": "cdt",
        "-04:00": "edt",
        "-03:00": "art",
        "+01:00": "bst|west|wat",
        "+02:00": "cest|mesz|sast|cat",
        "+03:00": "eest|eat|trt",
        "+05:00": "pkt",
        "+05:45": "npt",
        "+07:00": "ict|wib",
        "+08:00": "hkt|sgt|myt|pht|awst|wita",
        "+09:00": "jst|kst|wit",
        "+09:30": "acst",
        "+10:00": "aest",
        "+10:30": "acdt",
        "+11:00": "aedt",
        "+13:00": "nzdt",
    }
)
"""Each with its zone or offset."""

PLACES = _by_name(
    {
        "UTC": "coordinated universal|greenwich mean|协调世界时|格林尼治|格林威治",
        "Asia/Shanghai": "beijing|asia/beijing|china|北京|上海|中国|中國",
        "+08:00": "东八区|東八區",
        "Asia/Taipei": "taiwan|台北|臺北|台灣|臺灣|台湾",
        "Asia/Hong_Kong": "香港",
        "Asia/Macau": "澳门|澳門",
        "Asia/Singapore": "新加坡",
        "Asia/Tokyo": "japan|东京|東京|日本",
        "Asia/Seoul": "korea|首尔|首爾|韩国|韓國",
        "Asia/Kolkata": "india|印度",
        "Asia/Dubai": "迪拜|杜拜",
        "Australia/Sydney": "悉尼|雪梨",
        "Europe/London": "uk|伦敦|倫敦|英国|英國",
        "Europe/Paris": "巴黎|法国|法國",
        "Europe/Berlin": "frankfurt|柏林|德国|德國",
        "CET": "central european|中欧|中歐",
        "America/New_York": "eastern|us eastern|纽约|紐約|美东|美東|美国东部|美國東部",
        "America/Chicago": "us central|芝加哥",
        "America/Los_Angeles": "pacific|us pacific|洛杉矶|洛杉磯|美西|太平洋",
    }
)
"""Each may have `time` or `时间` after it. The cities of the IANA database need no row here."""

AMBIGUOUS_ZONES: dict[str, tuple[str, ...]] = {
    "cst": ("Asia/Shanghai", "Asia/Taipei", "America/Chicago"),
    "ist": ("Asia/Kolkata", "Asia/Jerusalem", "Europe/Dublin"),
    "mst": ("America/Denver", "America/Phoenix"),
    "ast": ("America/Halifax", "America/Puerto_Rico", "Asia/Riyadh"),
    "gst": ("Asia/Dubai", "Atlantic/South_Georgia"),
    "sst": ("Asia/Singapore", "Pacific/Pago_Pago"),
    **dict.fromkeys(("local", "local time", "当地时间", "當地時間", "本地时间", "本地時間"), ()),
}
"""Each with the zones that it may mean. With none, it may mean any."""
