"""Tables of the words in a list of invoices."""

from cambist.tabular.vocabulary import Headers

_DUE = r"\b(due|expected|planned|deadline)\b|fallig|echeance|vencimiento|scadenza|到期|[预預][计計]|期限|截止|[账帳]期"
_DUE += r"|[应應][收付]款?日"
_NO_FIGURE = r"\b(terms?|method|status|ref|reference|id|no|number|rate|fees?|currency)\b"
_NO_FIGURE += r"|方式|[状狀][态態]|[号號率]|[币幣][种種别別]"

DUE = Headers(inside=_DUE, unless=r"\b(amount|total)\b|betrag|montant|importe|金[额額]")
"""A day on which a payment is expected, which says nothing of when it came."""

SETTLED = Headers(
    inside=r"\b(settled|settlement|paid|payment|received|receipt|cleared|collected|paye|pagado|pago|cobro)\b|"
    r"bezahlt|zahl(ung|datum|tag)|ausgleich|paiement|reglement|pagamento|"
    r"[收付回]款|[结結][算汇匯清]|[收付][汇匯]|到[账帳賬]|核[销銷]|[冲沖][账帳销銷]",
    unless=f"{_DUE}|{_NO_FIGURE}",
)
RECEIVED = Headers(
    inside=r"\b(received|paid|settled|settlement|proceeds|collected|recu|encaisse|cobrado)\b|"
    r"erhalten|zahlungseingang|zahlbetrag|bezahlt|[实實][收付]|已[收付]|[收付回]款金[额額]|[结結][汇匯算]|到[账帳賬]",
    unless=rf"{_DUE}|{_NO_FIGURE}|\bforeign\b|[原外][币幣]",
)
BOOKED = Headers(
    inside=r"\b(booked|book value|carrying|home|functional)\b|buchwert|gebucht|hauswahrung|"
    r"本位?[币幣]|[入记記立][账帳賬]金[额額]|[账帳賬]面",
    unless=r"\b(rate|received|paid|settled|settlement)\b|kurs|率|[实實已][收付]|[收付回]款|[结結][汇匯算]|[原外][币幣]",
)
RATE = Headers(inside=r"\b(rate|fx|taux|cambio)\b|kurs|[汇匯]率", unless=r"\b(tax|vat|interest|discount)\b")
PAYABLE = Headers(
    inside=r"\b(payables?|suppliers?|vendors?|creditors?|fournisseur|proveedor)\b|lieferant|kreditor|"
    r"[应應]付|供[应應]商|[厂廠]商"
)

_OPEN = Headers(
    "open|unpaid|not paid|outstanding|pending|overdue|n/a|na|none|null|nan|nat|offen|impayé|pendiente|"
    "未收|未付|未收款|未付款|未回款|未收汇|未结|未結|未结清|未結清|未结算|未結算|未到账|待收款|待付款|无|無"
)


def says_open(cell: str) -> bool:
    """Tell whether a cell in the column of settlement dates says that there is none yet."""
    return cell in _OPEN
