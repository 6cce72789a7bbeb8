"""The other names by which people know sources."""

_ALIASES = {
    "cfets": "pboc|pbc|chinamoney|central parity|people's bank of china|中间价|中間價|人民币中间价|"
    "人民幣中間價|央行中间价|人民银行|人民銀行|中国人民银行|中國人民銀行|外汇交易中心|中国外汇交易中心|"
    "人民银行中间价|中国人民银行中间价",
    "ecb": "european central bank|欧洲央行|歐洲央行|欧央行|欧洲中央银行|歐洲中央銀行",
    "cbc": "台灣央行|臺灣央行|台湾央行",
    "binance": "币安|幣安",
    "coinmarketcap": "cmc",
    # These leave the choice to Cambist.
    "": "auto|default|any|all|none|自动|自動|默认|默認|預設",
}

SOURCE_ALIASES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split("|")}
"""Each alias in lower case, with the source's own name. That is empty where the alias names no source."""
