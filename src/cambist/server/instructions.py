"""The instructions that a host gives the model about this server, in every chat."""

INSTRUCTIONS = """\
Cambist gives exact crypto prices and exchange rates, now or in the past, each with its source. No key is needed.

- An amount of one asset in another: convert. Never multiply a rate yourself.
- One coin's price and 24-hour change: get_price. One exchange rate: fx_rate.
- Several coins or currencies, now or for a period, or a month's table of rates: rate_sheet, once.
- A period's average or closing rate, a trend or a chart: rate_history. Never average rates yourself.
- Many rows or a spreadsheet: value_file, once. A portfolio: value_holdings.
- Exchange gains on invoices (汇兑损益): exchange_gains. A card's mark-up: value_file with `against_column`.
- Do sources agree, or is a bank's offer fair: compare_rates. If the bank sells base to the user, pass side=buy.
- Pass names as the user wrote them (USD, 美金, 比特币), but a code for a shared one (dollars, pesos, 元). \
If one is unknown, call find_asset.
- Leave `on` out for now. Pass a local time as written, with `timezone`.
- For a tax or customs return pass `rule`: de-vat, eu-customs, eu-oss, eu-inforeuro, uk-monthly, uk-average, uk-spot, \
us-treasury, us-fbar, pl-tax or cn-income-tax.
- For 人民币中间价 pass source=cfets. Otherwise leave source out.

Numbers are decimal strings: quote them unchanged. Tell the user the source, the time (`quoted_at` if given, else \
`as_of`) and any warning. `stale` means \
that a newer figure could not be fetched, and `provisional` that the answer will still change. An error starts with \
a code and says what to do next: retrying helps only with source_unavailable."""
