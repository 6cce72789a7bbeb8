"""Tables of the words in headers and cells, in English, Chinese and the larger European languages."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, count

from cambist.catalog.coins import BY_CODE
from cambist.catalog.currencies import CURRENT
from cambist.parse.dates import MONTH_NUMBERS

_IN_BRACKETS = re.compile(r"[(\[【]([^)\]】]*)[)\]】]")
_LONGEST = 80


@lru_cache(8192)
def words(text: str) -> str:
    """Reduce a text to lower-case words, without accents, punctuation or anything in brackets."""
    bare = _IN_BRACKETS.sub(" ", unicodedata.normalize("NFKC", text[: 2 * _LONGEST]))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=[一-鿿])|(?<=[一-鿿])(?=[A-Za-z])", " ", bare)
    plain = _without_accents(spaced.casefold())
    return re.sub(r"(?<=[一-鿿]) (?=[一-鿿])", "", " ".join(re.findall(r"[^\W_]+", plain)))


def _without_accents(text: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return unicodedata.normalize("NFC", bare)  # Korean syllables were taken apart too.


def has_han(text: str) -> bool:
    """Tell whether a text has a Chinese character."""
    return any("一" <= letter <= "鿿" for letter in text)


def bracketed(text: str) -> list[str]:
    """Return what a header has in brackets, such as its unit or its zone."""
    return [text.strip() for text in _IN_BRACKETS.findall(unicodedata.normalize("NFKC", text))]


class Headers:
    """The headers of one kind of column: whole ones, from the likeliest down, and then parts of one."""

    def __init__(self, *tiers: str, inside: str = "", unless: str = "") -> None:
        self._ranks = {words(name): rank for rank, tier in reversed([*enumerate(tiers)]) for name in tier.split("|")}
        self._inside, self._unless = (re.compile(_without_accents(pattern) or "(?!)") for pattern in (inside, unless))
        self.loose = len(tiers)
        """The rank of a header that only contains a telling word."""

    def rank(self, header: str) -> int | None:
        """Return how well a header fits, from 0 for the best, or None if it does not."""
        if len(header) > _LONGEST:
            return None
        name = words(header)
        if name in self._ranks:
            return self._ranks[name]
        return self.loose if self._inside.search(name) and not self.rules_out(header) else None

    def rules_out(self, header: str) -> bool:
        """Tell whether a header has a word that marks another kind of column."""
        return bool(self._unless.search(words(header)))

    def __contains__(self, header: str) -> bool:
        return self.rank(header) is not None


DATE = Headers(
    "date|time|timestamp|datetime|date time|date and time|day|utc time|time utc|date utc|transaction date|txn date|"
    "trans date|trade date|transaction time|effective date|valid from|日期|时间|時間|交易日期|交易时间|交易時間|交易日|"
    "交易创建时间|消費日|消费日期|生效日期|日付|Datum|Transaktionsdatum|Umsatzdatum|Belegdatum|gültig ab|fecha|"
    "fecha operación|data|data operazione|date opération|date d'opération|data transakcji|data operacji|"
    "dato|päivämäärä|дата|дата операции|取引日|取引日時|利用日|日時|거래일자|거래일시|체결시간|일시|tanggal|tarih|"
    "dátum|年月日|お取引日|ご利用日|お取り扱い日|거래일|이용일|ngày|ngày giao dịch|วันที่|ημερομηνία|תאריך|التاريخ|"
    "transaktionsdag|transaktionsdatum|kuupäev|datums|kirjauspäivä",
    "booking date|posting date|post date|posted date|started date|completed date|created|created at|记账日|記帳日|"
    "记账日期|記帳日期|"
    "入账日期|入帳日|帳務日期|付款时间|Buchungstag|Buchungsdatum|Buchung|boekdatum|date comptable|data contabile|"
    "bokföringsdag|data księgowania",
    "value date|Valuta|Wertstellung|month|period|月份|期间|期間|Monat|mois|mes|when",
    inside=r"\b(date|time|timestamp|fecha|data|tanggal|дата)\b|datum|日期|时间|時間",
    unless=r"zone|birth|时区|時區",
)
LATER_DATE = Headers(
    inside=r"\b(due|value|settle\w*|paid|updated?|modified|available|expir\w*|maturity|export\w*|valor|valeur)\b|"
    r"valuta|wertstellung|fallig|到期|起息|修改|更新"
)
"""A day that follows the transaction's own."""
DATE_PARTS = (
    Headers("year|yyyy|Jahr|année|año|anno|jaar", inside=r"^.{0,4}[年년]$"),
    Headers("month|mm|Monat|mois|mes|mese|maand", inside=r"^[^年]{0,4}[月월]$"),
    Headers("day|dd|Tag|jour|día|giorno|dag", inside=r"^[^月]{0,4}[日일]$"),
)
"""A date's year, month and day, where each has a column."""
TIME = Headers(
    "time|time of day|transaction time|时间|時間|交易时间|交易時間|Uhrzeit|Zeit|heure|hora|ora|tijd|tid|godzina"
)
ZONE = Headers("time zone|timezone|zone|tz|时区|時區|Zeitzone|fuseau horaire|zona horaria|fuso orario|tijdzone")

_NOT_AN_AMOUNT = (
    r"\b(balance|fees?|rate|tax|vat|date|id|no|nr|number|limit|currency|unit|solde|frais)\b|"
    r"saldo|gebuhr|steuer|kurs|guthaben|余额|餘額|手续费|手續費|汇率|匯率|单价|單價|[号號]"
)
AMOUNT = Headers(
    "amount|amt|change|transaction amount|发生金额|發生金額|сумма|jumlah|tutar|összeg|금액|거래금액|"
    "金额|金額|交易金额|交易金額|发生额|發生額|Betrag|Umsatz|montant|"
    "importe|monto|importo|bedrag|belopp|beløb|beløp|kwota|částka|montante|summa|määrä|suma|iznos|znesek|сума|"
    "ποσό|số tiền|จำนวนเงิน|סכום|المبلغ|upphæð",
    "gross|gross amount|Brutto|brut|bruto|lordo",
    "total|total amount|sum|合计|合計|总额|總額|Summe|Gesamt|Gesamtbetrag|totale|totaal",
    "net|net amount|Netto|neto",
    "value|cost|spent|paid|expense|price|费用|費用|价值|Wert|Kosten|Preis|valeur|prix|valor|valore|waarde",
    inside=r"\b(amount|amt|value|total|subtotal|montant|importe|importo|kwota)\b|betrag|bedrag|belopp|金额|金額|"
    r"сумма|сума|금액",
    unless=_NOT_AN_AMOUNT,
)
QUANTITY = Headers(
    "quantity|quantity transacted|qty|units|size|volume|holding|holdings|数量|數量|Menge|Anzahl|quantité|cantidad|"
    "quantità|aantal|shares|no of shares|vol|filled|executed|成交数量|成交數量|count|pieces|Stück|股数|股數|"
    "antal|antall|počet|ilość|quantidade|nominale|amount of shares|number of shares",
    inside=r"\b(quantity|qty)\b|[数數]量|수량",
    unless=r"\b(fees?|currency)\b",
)
PRICE = Headers(
    inside=r"\b(price|prix|precio|prezzo|preco|cena|pris|prijs)\b|preis|[单單][价價]|[价價]格|成交[价價]|価格|단가"
)
DEBIT = Headers(
    "debit|debits|debit amount|withdrawal|withdrawals|withdrawal amount|paid out|money out|out|outflow|expense|"
    "expenses|支出|支出金额|支出金額|提款|提出|提款金額|借方|借方金额|借方金額|借方发生额|Soll|Belastung|Ausgang|"
    "Ausgaben|"
    "cargo|cargos|debe|débito|addebiti|uscite|dare|af|debet|debets|debetas|obciążenia|uttag|ut|borç|terhelés|"
    "расход|списание|дебет|χρέωση|ghi nợ|ถอน|חובה|مدين|saída|retiros",
    inside=r"\b(debit|debited|withdrawals?|withdrawn|ut fra|sent|outgoing|out(amount|value|quantity)|"
    r"(amount|value|money|paid|quantity) out|out (amount|quantity))\b|"
    r"支出|借方|出金|[转轉]出|引き?出|支払|출금|찾으신",
    unless=_NOT_AN_AMOUNT,
)
CREDIT = Headers(
    "credit|credits|credit amount|deposit|deposits|deposit amount|paid in|money in|in|inflow|income|收入|收入金额|"
    "收入金額|存入|存入金额|存入金額|存款|存款金額|贷方|貸方|贷方金额|貸方金額|贷方发生额|Haben|Gutschrift|Eingang|"
    "Einnahmen|"
    "abono|abonos|haber|crédito|accrediti|entrate|avere|bij|kredit|kredīts|kreditas|uznania|insättning|inn|alacak|"
    "jóváírás|приход|поступление|кредит|πίστωση|ghi có|ฝาก|זכות|دائن|entrada",
    inside=r"\b(credit|credited|deposits?|inn pa|incoming|in(amount|value|quantity)|"
    r"(amount|value|money|paid|quantity) in$|in (amount|quantity))\b|"
    r"收入|存入|[贷貸]方|入金|[转轉]入|預け?入|預か?り|입금|맡기신",
    unless=_NOT_AN_AMOUNT,
)
GIVEN = Headers(inside=r"\b(sell|sold|spent|from|source|paid)\b|verkauf|[卖賣]出", unless=_NOT_AN_AMOUNT)
"""The side of an exchange that goes out, in a file that also has the one that is `TAKEN`."""
TAKEN = Headers(inside=r"\b(buy|bought|received?|to|target|destination)\b|\bkauf|[买買]入|收到", unless=_NOT_AN_AMOUNT)
OTHER_SIDE = Headers(inside=r"\b(counter|quote|second\w*|2|received|to|target|bought|sold|proceeds)\b|成交[额額]")
NET = Headers(inside=r"\b(net|netto|neto)\b|nettobetrag|[净淨][额額]|[实實][收付]|到[账帳]", unless=r"\bworth\b")
BILLED = Headers(inside=r"\b(billing|billed|booked)\b|buchungsbetrag|[入记記][账帳賬]|[结結清]算|платежа|картки")
"""What the account was charged, beside the `AS_SPENT` amount in the currency of the purchase."""
AS_SPENT = Headers(inside=r"\b(transaction|purchase)\b|交易|消[费費]|операции|операці|транзакці")
GROSS = Headers(inside=r"\b(gross|subtotal|brutto|brut|bruto|lordo)\b|bruttobetrag|[订訂][单單]金")
RATE = Headers(
    inside=r"\b(rates?|prices?|fx|percent\w*|pct|bps|apy|apr|yield|ratio|leverage|prix|taux|cours|cambio|tasso|precio|"
    r"prezzo|preco|cena|pris|koers|prijs)\b|kurs|preis|[率价價価]|レート|단가|курс",
    unless=r"\b(total|currency)\b|[总總]",
)
"""A price or a percentage, which is no sum of money."""
IDENTIFIER = Headers(
    inside=r"\b(id|ids|uid|no|nr|num|number|numero|n|ref|reference|code|account|acct|card|check|cheque|serial|seq\w*|"
    r"index|row|line|item|zip|postcode|plz|phone|isin|cusip|wkn|iban|bic|blz|mcc|block\w*|txid|hash|nonce|"
    r"confirmations|year|month|week|days?|nights|hours|km|invoice|order|receipt|room|latitude|longitude|timestamp)\b|"
    r"番号|번호|номер|nummer|konto|referen|leitzahl|[号號码碼]|序",
    unless=r"\b(amount|amt|total|value|fees?|balance|sum|shares)\b|betrag|金[额額]",
)
DERIVED = Headers(
    inside=r"\b(worth|valuation|countervalue|equivalent|native|converted|(market|current|book|usd|eur|gbp|fiat) value|"
    r"value (in [a-z]+|at|usd|eur|gbp)|basis|gain|profit|result\w*|pnl|p l|performance|reali[sz]ed|limit|points|"
    r"rewards?|miles|cashback|vat|gst|hst|mwst|ust|iva|tva|btw|moms|original|orig|foreign|local)\b|"
    r"交易地金|海外|кэшб|кешб|бонус|umsatzsteuer|gegenwert|gewinn|original|fremd|ursprung|折[合算]|[积積]分|[额額]度|"
    r"增值[税稅]|[税稅][额額]|[原外][币幣]"
)
"""A sum that restates or belongs to the amount: its worth in another currency, a gain, the VAT in it."""
BALANCE = Headers(
    "balance|余额|餘額|结余|Saldo|Bestand|solde",
    inside=r"\b(balance|bal|solde|zustatek|egyenleg|running total)\b|"
    r"saldo|guthaben|kontostand|[余餘][额額]|残高|잔액|остаток|залиш",
    unless=r"\b(change|impact)\b",
)
WALLET = Headers("wallet|portfolio|account|product|账户|帳戶|钱包|錢包|Konto")
"""A column whose values each have a running balance of their own."""
FEE = Headers(
    "fee|fees",
    inside=r"\b(fees?|fee(amount|value)|tx cost|comm|commissions?|charges|brokerage|courtage|frais|comision\w*|"
    r"commissioni|provision|poplatek|"
    r"prowizja|gas)\b|gebuhr|手[续續][费費]|服[务務][费費]|佣金|手数料|수수료|комисси|коміс",
    unless=r"\b(rate|incl\w*|excl\w*|after|before|net|price|less|plus|minus|vor|nach|inkl|ohne)\b|率",
)
COST = Headers(inside=r"\b(costs|tax|taxes|withholding|duty|spread|kosten)\b|steuer|[税稅]", unless=r"\b(rate|id)\b|率")
"""It may be a fee under another name."""
NUMERIC = (AMOUNT, QUANTITY, DEBIT, CREDIT, BALANCE, FEE)

TICKER = Headers("symbol|ticker")
"""It may be a share's."""
HOLDING = Headers(
    "asset|coin|symbol|token|ticker|crypto|cryptocurrency|base|base asset|base currency|코인|资产|資產|代币|代幣"
)
PAIR = Headers(
    inside=r"\b(pairs?|market|symbol|product|instrument|contract|ticker|par|paar|paire|book)\b|交易[对對]|市[场場]"
)
_CURRENCY = r"\b(currency|ccy|devise|moneda|divisa|moeda|waluta)\b|wahrung|валюта|通貨|통화|[a-z]currency$|"
_CURRENCY += r"[a-z]valuta\b|valutacode|"
_CURRENCY += r"[币幣][种種别別]|[货貨][币幣]"
ANY_CURRENCY = Headers(inside=_CURRENCY)
"""Also that of a fee, a price or another sum."""
OF_FEE_OR_PRICE = Headers(inside=r"fee|commission|price|quote|total|手[续續][费費]")
NAMES_ASSET = Headers(inside=r"\b(coin|asset)\b|currency")
FOREIGN = Headers(inside=r"\b(foreign|original|orig)\b|fremd|[原外][币幣]")
ASSET = Headers(
    "currency|currency code|ccy|cur|curr|asset|coin|symbol|token|ticker|crypto|cryptocurrency|币种|幣種|币别|幣別|"
    "货币|貨幣|资产|資產|代币|代幣|通貨|Währung|Waehrung|WKZ|devise|monnaie|moneda|divisa|moeda|valuta|munt|waluta|"
    "měna|"
    "valuutta|valiuta|valūta|valuuta|pénznem|para birimi|νόμισμα|mata uang",
    inside=_CURRENCY,
    unless=r"\b(price|fees?|original|foreign|local|from|to|source|target|quote|balance|exchange)\b|"
    r"instrument|security|original|fremd|saldo|原|外[币幣]|手[续續][费費]|[余餘][额額]",
)

SIGN = Headers(
    "收/支|收支类型|收支類型|借/贷|借/貸|借贷标志|借貸別|debit/credit|credit/debit|debit or credit|dr/cr|cr/dr|d/c|d/k|"
    "credit debit indicator|in/out|direction|income/expense|Soll/Haben|S/H|Soll/Haben-Kennzeichen|Af Bij|sens|方向",
    inside=r"\b(credit debet|debet credit|debit credit|credit debit|cdt dbt)\b|借[贷貸]",
)
DEBIT_OR_CREDIT = Headers("debit|credit|dr|cr|d|c|s|h|Soll|Haben|借|贷|貸|借方|贷方|貸方")
OUT, NEUTRAL, IN = -1, 0, 1
DIRECTIONS = {
    words(word): direction
    for direction, spellings in (
        (OUT, "支出|支|借|借方|付|付款|提|提出|提款|取|支取|出|转出|轉出|汇出|匯出|流出|出账|出帳"),
        (OUT, "debit|dbit|dr|d|db|debet|out|outgoing|expense|withdrawal|withdraw|sent|send|Soll|S|af|cargo"),
        (IN, "收入|收|贷|貸|贷方|貸方|收款|存|存入|存款|进|進|入|转入|轉入|汇入|匯入|流入|入账|入帳"),
        (IN, "credit|kredit|crdt|cr|c|k|in|incoming|income|deposit|received|receive|Haben|H|bij|abono"),
        (NEUTRAL, "不计收支|不計收支|中性交易|其他|neutral"),
    )
    for word in spellings.split("|")
}


def direction_of(cell: str) -> int | None:
    """Return the direction that a cell says and no more, as `Debit` and `借 Dr` do."""
    if (found := DIRECTIONS.get(words(cell))) is not None:
        return found
    directions = {DIRECTIONS.get(word) for word in words(cell).split()}
    return directions.pop() if len(directions) == 1 else None


BUY = Headers(
    inside=r"\b(buy|bought|bid|kauf|achat|compra|acquisto|koop|aankoop|kop|nakup|kupno|open position)\b|"
    r"[买買][入进進い]|^[买買]$|매수"
)
SELL = Headers(
    inside=r"\b(sell|sold|ask|verkauf|vente|venta|venda|vendita|verkoop|salj|prodej|sprzedaz|position closed)\b|"
    r"[卖賣]出|売[り却]|^[卖賣売]$|매도"
)
_PLAIN_TYPE = r"(?:(?:cash|crypto|fiat|bank|coin|staking|card) )?(?:{})(?: (?:received|earned|income|payment|on cash))?"
_PLAIN_TYPES = {
    IN: re.compile(
        _PLAIN_TYPE.format("deposit|top ?up|receive|dividend|reward|airdrop|cashback|interest(?= )|入金|充[值币幣]")
    ),
    OUT: re.compile(_PLAIN_TYPE.format("withdraw(?:al)?|send|fee|出金|提[现現币幣]")),
}


TRADE = Headers(inside=r"\b(trade|exchange|swap|convert|conversion|handel|tausch)\b|[兑兌][换換]|^交易$")
"""A type of row that has two sides, though it says neither buy nor sell."""
TAG = Headers("label|tag|transaction kind|标签|標籤")
"""A column that gives some rows a type."""


def trade_direction(cell: str) -> int | None:
    """Return the way that the thing which is bought or sold goes, if a short cell says buy or sell."""
    is_buy, is_sell = cell in BUY, cell in SELL
    return None if is_buy == is_sell or len(cell.strip()) > 32 else IN if is_buy else OUT


def plain_direction(cell: str) -> int | None:
    """Return the direction of a type that has no other word: `Deposit`, but not `Pro Deposit`, which goes out."""
    return next((way for way, pattern in _PLAIN_TYPES.items() if pattern.fullmatch(words(cell))), None)


INWARD = Headers(
    inside=r"\b(deposit\w*|receive\w*|recv|incoming|in|inflow|credit\w*|income|refund\w*|return\w*|rewards?|dividends?|"
    r"interest|top ?up|bonus|cashback|airdrop|mining|staking|salary|einzahlung|gutschrift|eingang|storting|"
    r"ingreso|deposito|depot)\b|收入|收款|存入|[转轉汇匯]入|充[值币幣]|退[款货貨]|利息|工[资資]|[还還]款|入金"
)
"""A type of row that usually brings money in. Only a question may rely on it."""
OUTWARD = Headers(
    inside=r"\b(withdraw\w*|send|sent|outgoing|out|outflow|debit\w*|expenses?|spend|spent|fees?|charges?|purchases?|"
    r"payout|tax|auszahlung|abhebung|lastschrift|ausgang|opname|retiro|retrait|prelievo)\b|"
    r"支出|付款|支付|消[费費]|[转轉汇匯]出|提[现現款币幣取]|取款|手[续續][费費]|出金"
)
NO_DIRECTION = Headers(
    inside=r"\b(merchant|payee|payer|vendor|supplier|customer|client|counterparty|partner|name|who|person|employee|"
    r"owner|user|categor\w*|subcategor\w*|tags?|country|city|region|location|place|address|method|channel|card|funding|"
    r"brand|account|bank|wallet|exchange|platform|network|chain|portfolio|project|department|team|product|item|"
    r"symbol|ticker|currency|asset|coin|zone|timezone|unit|email|url|id|ref|reference|hash|invoice|receipt|billable|"
    r"reimbursable|trip|purpose|paid (by|with)|maker|taker|liquidity|order type|land|pays|pais|konto|empfanger|"
    r"libelle|concepto|descrizione|omschrijving|text)\b|категор|описание|kategori|zweck|buchungstext|beschreibung|"
    r"店名|利用先|가맹점|商[户戶家品]|[对對]方|[户戶]名|姓名|分[类類]|[类類][别別]|方式|渠道|[国國]家|地[区區点點]|[账帳][户戶号號]|卡|"
    r"[币幣]|"
    r"[项項]目|部[门門]|用途|[钞鈔]|客[户戶]",
    unless=r"\b(direction|side|operation)\b",
)
"""A column that says who, where, what for or how, and never which way."""
SENDER = Headers(inside=r"\b(from|sender|source|payer)\b|[发發]送|付款|[转轉]出|送信")
"""In a file that also names the receiver, a row's direction depends on which one is the user."""

STATUS = Headers(
    inside=r"\b(status|state|statut|etat|estado|stato|stav|stan|tila|durum|situacao)\b|[状狀][态態]|ステータス|상태|"
    r"статус",
    unless=r"\b(address|adress|billing|shipping|card|province|fulfillment|kyc|merchant|customer)\b",
)
DONE = Headers(
    inside=r"\b(complete\w*|success\w*|succeeded|done|ok|posted|booked|sent|charged|deposited|book|paid|settled|"
    r"cleared|reconciled|confirmed|"
    r"finished|filled|executed|processed|approved|closed|distributed|credited|received|abgeschlossen|gebucht|"
    r"ausgefuhrt|"
    r"erfolgreich|termine\w*|effectue\w*|completad[oa]|completat[oa]|eseguit[oa]|voltooid|concluid[oa])\b|"
    r"成功|完成|已[入到][账帳]|已成交|已支付|完了",
    unless=r"\b(not|un|partial\w*|nicht|non)\b|[未不]|部分|退",
)
NOT_DONE = Headers(
    inside=r"\b(pending|fail\w*|cancel+ed|declined|denied|rejected|reverted|reversed|void\w*|expired|unpaid|draft|"
    r"unconfirmed|en attente|in attesa|oczekuj\w*|storn\w*|vorgemerkt|ausstehend|abgelehnt|annule\w*|annullat[oa]|"
    r"cancelad[oa]|pendiente)\b|"
    r"失[败敗]|[关關][闭閉]|取消|撤[销銷]|作[废廢]|待[支付处處]|[处處]理中|未[支付入]"
)
NOT_DONE_FLAG = Headers("cancelled|canceled|deleted|is deleted|failed|void|voided|pending|is pending|reversed")
"""A column of true and false."""
TRANSFER = Headers(inside=r"\b(address|txid|tx id|txhash|tx hash|hash)\b|地址")
WITHDRAWALS = Headers(inside=r"withdraw|提[币幣现現]")
SECRET = Headers(
    "pass|pwd|pin|otp|totp|otpauth|cvv|cvc|seed|wif|xprv|kennwort",
    inside=r"\b(passwords?|passwd|passphrase|passcode|secrets?|(private|priv|api|access) ?keys?|mnemonic|"
    r"(seed|recovery) (phrase|words)|passwort|mot de passe|contrasena|wachtwoord|senha)\b|"
    r"密[码碼钥鑰]|口令|私[钥鑰]|助[记記][词詞]|パスワード|비밀번호|пароль",
)

TYPE = Headers(
    "type|transaction type|operation|side|kind|category|"
    "类型|類型|交易类型|交易類型|交易分类|交易分類|交易類別|类别|類別|"
    "Typ|Art|Umsatzart|Kategorie|catégorie|tipo|categoria|soort",
    "status|state|transaction status|状态|狀態|交易状态|交易狀態|当前状态|statut|état|estado|stato",
    inside=r" (type|status)$",
)

FOREIGN_TYPE = Headers(
    inside=r"\b(typ|art|tipo|soort|tyyppi|typu|rodzaj|vrsta|tip|tipus|operace|operacja|operacion|operazione)\b|"
    r"[a-z]{4}(art|typ|soort)$|種別|区分|取引種|구분|тип|вид"
)
"""A type of row in a language whose words for deposits, buys and the like we do not list."""
PLAIN_ASIDE = Headers(
    inside=r"\b(currency|net|gross|incl\w*|excl\w*|after|before|with|without|fees?|tax|vat|booked|signed|foreign|local|"
    r"original|account|base|quote|utc|dr|cr|in|out|optional|required)\b|wahrung|[税稅币幣费費]|[大小][写寫]|^$"
)
"""Words in brackets after a header that are no unit."""

NOTE = Headers(inside=r"\b(notes?|memo|comments?|remarks?|description|details)\b|[备備][注註]|摘要|[说說]明")

_TOTAL_WORDS = (
    r"(?:sub|grand)? ?total(?:s|e|es)?|sous total|totaal|totalt|sum|suma|summa|(?:zwischen|gesamt|end)?summe|gesamt|"
    r"insgesamt|razem|(?:opening|closing|beginning|ending|starting) balance|balance|(?:anfangs|end)?saldo|solde|"
    r"kontostand|합계|소계|총계|итого|всего|toplam|osszesen|celkem|yhteensa"
)
_SUM = "[合总總小累共][计計]"
_TOTAL = re.compile(rf"(?:\S+ )?(?:{_TOTAL_WORDS})(?: \S+){{0,4}}|.{{0,10}}(?:{_SUM}|[余餘][额額]).{{0,6}}")
_ONLY_TOTAL = re.compile(rf"{_TOTAL_WORDS}|.{{0,10}}{_SUM}(?:金[额額])?|[余餘][额額]")
_PERIOD = (
    r"(?:[本当當上前下次昨][日周週月季年期页頁]度?|[期年月][初末]|"
    r"[0-9一二三四五六七八九十第年月日季度 ]+[年月日季度]份?)"
)
_BALANCE = re.compile(
    r"(?:opening|closing|beginning|ending|starting|previous) balance|(?:balance )?(?:brought|carried) forward|"
    r"balance (?:forward|[bc] [fd])|(?:sub|grand|daily|weekly|monthly|page) ?total|zwischensumme|sous total|"
    r"(?:alg|lopp|start|begin|eind|ingaende |utgaende )saldo|likutis (?:pradziai|pabaigai)|(?:sakuma|beigu) atlikums|"
    r"apyvarta|apgrozijums|kaive|(?:ancien|nouveau) solde|solde (?:initial|final)|(?:alter|neuer) kontostand|"
    r"(?:anfangs|end)saldo|saldo (?:inicial|final|iniziale|finale|anterior)|saldovortrag|"
    rf"{_PERIOD}?{_SUM}|{_PERIOD}(?:{_SUM}|[发發]生[额額]|[余餘][额額]|[结結][余餘存])+|期[初末]|"
    r"[上前][期月年日页頁]度?(?:[结結][转轉]|[转轉]入)|[结結][转轉][下次][期月年日页頁]度?|"
    r"[承接过過转轉][前上次下][页頁]"
)
# Every label above has one of these, with or without its accents. Whole files are searched for them.
_TOTAL_STEMS = (
    *("tota", "sum", "gesamt", "razem", "toplam", "sszesen", "celkem", "yhteens", "계", "итого", "всего"),
    *("balance", "forward", "saldo", "solde", "kontostand", "likutis", "atlikums", "apyvarta", "apgroz"),
    *("kaive", "käive"),
    *"计計期页頁结結转轉额額",
)
_OPENING = re.compile(
    r"opening|beginning|starting|previous|brought|balance (?:forward|b)|anfang|vortrag|inicial|iniziale|anterior|"
    r"初|^[上前承].*(?:[余餘存转轉入]|前[页頁])"
)
# A label may go on to say when and in what. Any other word makes it a description.
_WHEN_OR_IN_WHAT = frozenset(
    {"as", "of", "at", "on", "in", "for", "from", "per", "am", "zum", "vom", "al", "au"}
    | {*MONTH_NUMBERS, *map(str.lower, CURRENT), *map(str.lower, BY_CODE)}
)


def is_one_way(cell: str) -> bool:
    """Tell whether a type of row moves only one asset, as `Exchange deposit`, `Transfer` and `Trade fee` do."""
    return cell in INWARD or cell in OUTWARD or bool(re.search(r"\btransfer|划转|劃轉", words(cell)))


def is_derived(header: str) -> bool:
    """Tell whether a header is `DERIVED`, by its words or by those in its brackets: `Amount (foreign currency)`."""
    return any(each in DERIVED for each in (header, *bracketed(header)))


def may_say_total(cells: Sequence[str]) -> list[int]:
    """Return the indexes of the cells that may pass `says_total` or `says_balance`, in a hundredth of their time."""
    text = _folded("\n".join(cells))
    if not (stems := "|".join(stem for stem in _TOTAL_STEMS if stem in text)):
        return []
    return list(compress(count(), map(re.compile(stems).search, map(_folded, cells))))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def says_balance(cell: str) -> bool:
    """Tell whether a cell labels a carried balance or a period's subtotal, which may well have a date."""
    return len(cell) < _LONGEST and bool(_BALANCE.fullmatch(_label(cell)))


def says_opening(cell: str) -> bool:
    """Tell whether a cell labels the balance that a period starts with."""
    return says_balance(cell) and bool(_OPENING.search(_label(cell)))


def says_total(cell: str, *, strictly: bool = False) -> bool:
    """Tell whether a cell labels a total or a balance. `strictly` leaves out names such as `Total Energies`."""
    if len(cell) >= _LONGEST:
        return False
    return bool(_ONLY_TOTAL.fullmatch(_label(cell)) or (not strictly and _TOTAL.fullmatch(words(cell))))


@lru_cache(8192)
def _label(cell: str) -> str:
    parts = words(cell).split()
    while len(parts) > 1 and (parts[-1] in _WHEN_OR_IN_WHAT or re.fullmatch(r"q?[0-9]+(?:st|nd|rd|th)?", parts[-1])):
        parts.pop()
    return " ".join(parts)
