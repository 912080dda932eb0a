"""Reading numbers, and the vectors, matrices and shapes made of them."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction

from .arithmetic import OutOfReach, Undefined, mp
from .evaluation import Calculator
from .formulas import read_formula
from .names import FUNCTION_NAMES
from .outcome import Unreadable
from .spelling import TracedText
from .tokens import EXPONENT_ADVICE, MIXED_NUMBER_ADVICE, SEPARATES_BY_COMMA

Vector = tuple[Fraction, ...]

_PLAIN = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_UNITS = (
    r"param(?:eter)?s?|weights|values|bytes|pixels|px|images|examples|samples|steps|updates|layers"
    r"|epochs|multiply.adds|macs|flops|operations"
)
_WORKING = r"^[\s\S]*(?<![<>=!])=(?!=)"
_LABELLED_SIZE = r"\b[a-zA-Z]\w*\s*=\s*(?=\d)"
_ROUGHLY = r"^\s*(?:~|about|approx\w*\.?)"
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+"
_CALLS = r"(?i:\b(?:tensor|array|size|matrix|shape))\s*(?=[(\[])"
_PRINTED = [
    (r",\s*(?:dtype|device|grad_fn|requires_grad)\s*=[^,()]*(?=[,)])", ""),
    (r"^Parameter containing:\s*", ""),
    (r"\b(?:[tT]ensor|array|u?int\d+|float\d+)\(\s*([-+]?[\d.]+(?:e[-+]?\d+)?)\s*\)", r"\1"),
    (r"\b(?:tensor|array)(?=\()", ""),
    (r"(?<=[\d.]) *(?:EE? *([-+]?) *|e(?: *([-+]))?)(?=\d)", r"e\1\2"),
]
_POINT_ADVICE = "Write the decimal point as a full stop, and a product with *."
_REMARK_ADVICE = "Give one number with nothing in brackets after it, or write a product with *."
_EXPONENT = r"[({]?[-+]?\d+[)}]?"
_TIMES_POWER_OF_TEN = r"e[-+]?\d| *\* *10 *\^"
_LONE_NUMBER = r"[-+]?\d*(?:[.,](?P<places>\d+))?(?P<denominator> */ *\d+)?"
# Each is arithmetic, but more likely a number in another notation.
_DOUBTFUL = {
    r"-?[\d.,]+ *(?:e *[-+]? +|exp *[-+])\d+": EXPONENT_ADVICE,
    rf"-?[\d.,]+ *(?:E *\^ *|[eE] *(?=[({{])){_EXPONENT}": EXPONENT_ADVICE,
    rf"-?[1-9]\d*[.,]\d+ *e *\^ *{_EXPONENT}": EXPONENT_ADVICE,
    r"-?\d+ +\(?[1-9]\d*/\d+\)?": MIXED_NUMBER_ADVICE,
    r"-?0\*\d+": _POINT_ADVICE,
}
_DOUBTFUL_WITH_DECIMALS = {r"-?[\d.,]+ *\* *10 *(?:-\d+|\(-\d+\))": EXPONENT_ADVICE}
_WITH_UNIT = r"[-\d.,'()*/^ ]*[\d.)]\s*(%|per ?cent|[a-zA-Z]+)\.?"
_UNIT_NAMES = {"percent": "%", "per cent": "%", "kilobytes": "kb", "megabytes": "mb"}


def without_printing(text: TracedText) -> TracedText:
    """Drops what NumPy, torch and calculators print around numbers and within them."""
    for pattern, replacement in _PRINTED:
        text = text.sub(pattern, replacement)
    return text


def read_number(
    text: TracedText, whole: bool, forbidden: Iterable[str] = (), unit: str = ""
) -> Fraction:
    """A decimal, a fraction or an expression. Of `3*4 = 12`, only the last part counts."""
    if _PLAIN.fullmatch(text.string) and not (whole and "." in text.string):
        return Fraction(text.string)
    text = text.sub(_WORKING, "").sub(rf"(?i){_ROUGHLY}|{_CALLS}", "").stripped()
    text = _without_unit(text, unit).sub(r"(?<=[\d)])\s*[xX]\s*(?=[\d(])", "*")
    _refuse_other_notations(unbracketed(text.sub(r"\.$", "")), whole)
    _refuse_remark(text, whole, unit)
    if len(listed := _filled(unbracketed(text).split(r"(?<=[\d.]), +(?=-?[\d.])"))) > 1:
        raise Unreadable("Give one number.", listed[1].origins[0])
    return _worked_out(text, whole, forbidden)


def _refuse_other_notations(text: TracedText, whole: bool) -> None:
    for pattern, advice in (_DOUBTFUL if whole else _DOUBTFUL | _DOUBTFUL_WITH_DECIMALS).items():
        if re.fullmatch(pattern, text.string):
            raise Unreadable(advice, text.origins[0])
    product = re.fullmatch(rf"-?\d+(\*)\d+(?:(?:{_TIMES_POWER_OF_TEN}).*)?", text.string)
    if product and not whole and text.typed[text.origins[product.start(1)]] in "·⋅∙•":
        raise Unreadable(_POINT_ADVICE, text.origins[product.start(1)])


def _refuse_remark(text: TracedText, whole: bool, unit: str) -> None:
    """In `0.75 (3/4)` the brackets restate the number, but in `2 (3+4)` they hold a factor."""
    if percent := re.search("%" if unit == "%" else r"(?<=\d)% +[(\[]", text.string):
        raise Unreadable("Give one number.", text.origins[percent.start()])
    *before, remark = text.sub(r"\.$", "").split(r"(?<=[\d)}])(?=\s*[(\[])")
    if not before or unbracketed(remark) == remark:
        return
    start = text.string.rindex(remark.string)
    sides = [text.part(0, start).stripped(), unbracketed(remark)]
    try:
        first, second = (_worked_out(side, whole, ()) for side in sides)
    except Unreadable:  # Such as log2 (8).
        return
    lone = [re.fullmatch(_LONE_NUMBER, side.string) for side in sides]
    places = [len(n["places"] or "") for n in lone if n and not n["denominator"]]
    agree = abs(first - second) * 2 * 10 ** min(places, default=9) <= 1
    if text.string[start - 1].isspace():
        is_remark = agree or bool(lone[1] and sides[0].string[-1].isdigit())
    else:  # 0.5(1-0.5) and 0.5(0.5) are products, but 0.75(3/4) is hardly one.
        is_remark = agree and all(lone) and len(places) == 1 and first.denominator > 1
    if is_remark:
        raise Unreadable(_REMARK_ADVICE, remark.origins[0])


def _worked_out(text: TracedText, whole: bool, forbidden: Iterable[str]) -> Fraction:
    text = _without_separators(text, whole)
    formula = read_formula(text, [], forbidden, only_these=True)
    if formula.is_condition:
        raise Unreadable("Give one number.", text.origins[0])
    try:
        value = Calculator().value(formula, {})
        if value and abs(mp.mag(value)) > 1000:
            raise OutOfReach
    except Undefined:
        raise Unreadable("This has no value.", text.origins[0]) from None
    except OutOfReach:
        raise Unreadable("This is too large or too small to work out.", text.origins[0]) from None
    return Fraction(mp.nstr(value, 62))


def _without_unit(text: TracedText, unit: str) -> TracedText:
    """Drops the unit that was asked for. Any other could change what the number means."""
    asked = rf"(?i)(?<=[\d.)])\s*{re.escape(unit)}\.?$" if unit else rf"(?i)\s(?:{_UNITS})\.?$"
    text = text.sub(asked, "")
    word = re.fullmatch(_WITH_UNIT, text.string)
    if not word or word[1].lower() in ("e", "pi", *FUNCTION_NAMES):
        return text
    if _UNIT_NAMES.get(word[1].lower()) == unit.lower():
        return text.part(0, word.start(1)).stripped()
    wanted = unit or "the unit that the question asks for"
    advice = f"Write the number out in {wanted}, without '{word[1]}'."
    raise Unreadable(advice, text.origins[word.start(1)])


def _without_separators(text: TracedText, whole: bool) -> TracedText:
    """Drops thousands separators and turns decimal commas into points."""
    text = text.sub(r"\{,\}", ",")
    commas = "" if SEPARATES_BY_COMMA.search(text.string) else ","
    run = rf"\d+(?:[.'_ {commas}]\d+)+"
    for match in reversed(list(re.finditer(run, text.string))):
        start, stop = match.span()
        is_mantissa = re.match(_TIMES_POWER_OF_TEN, text.string[stop:])
        digits = _plain_digits(match[0], whole and not is_mantissa, text.origins[start])
        origins = text.origins[: start + len(digits)] + text.origins[stop:]
        text = TracedText(text.string[:start] + digits + text.string[stop:], origins, text.typed)
    return text


def _plain_digits(run: str, whole: bool, position: int) -> str:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}" if whole else r"[1-9]\d{0,2},\d{3}", run):
        thousands, decimal = re.sub("[.,]", "", run), re.sub("[.,]", ".", run).rstrip("0")
        if whole:
            raise Unreadable(f"Give a whole number without a point, such as {thousands}.", position)
        raise Unreadable(f"Is this {thousands} or {decimal.rstrip('.')}? Type one.", position)
    if re.fullmatch(r"\d+\.\d+", run):
        return run
    for separator in ",.'_ ":
        grouped = _GROUPED.format(re.escape(separator))
        if re.fullmatch(rf"{grouped}(?:(?!{re.escape(separator)})[.,]\d+)?", run):
            return run.replace(separator, "").replace(",", ".")
    return run.replace(",", ".") if re.fullmatch(r"\d+,\d+", run) else run


def read_array(
    text: TracedText, shape: tuple[int, ...], whole: bool
) -> Vector | tuple[Vector, ...]:
    """Entries in one row are arranged in `shape` if there are as many. Other sizes are kept."""
    text = text.sub(r"^[^=\[(]*=", "").sub(_CALLS, "").sub(r"\.(?=[\s,\]])", "")
    text = text.sub(r",?\s+and\s", ", ")
    if len(shape) == 1:
        text = text.sub(r"(?:\^\{?(?:T|\\top)\}?|\.T)\s*$", "")
    rows = _rows(unbracketed(text))
    if len(rows) == 1 and len(shape) == 2:
        barred = rows[0].split(r"\s/\s|\|")
        if sum(len(_entries(row, shape[1])) for row in barred) == math.prod(shape):
            rows = barred
    width = math.prod(shape) if len(rows) == 1 else shape[-1] if len(shape) == 2 else 1
    values = [
        tuple(read_number(entry, whole) for entry in _whole_entries(row, width)) for row in rows
    ]
    flat = tuple(value for row in values for value in row)
    is_line = len(values) == 1 or len(flat) == len(values)
    if is_line and len(shape) == 1:
        return flat
    if len(values) == 1 and len(flat) == math.prod(shape):
        return tuple(flat[at : at + shape[1]] for at in range(0, len(flat), shape[1]))
    for row, entries in zip(rows, values, strict=True):
        if len(entries) != len(values[0]):
            raise Unreadable("The rows are not all of the same length.", row.origins[0])
    return tuple(values)


def unbracketed(text: TracedText) -> TracedText:
    text = text.stripped()
    while text.string[:1] + text.string[-1:] in ("[]", "()", "{}"):
        inner = text.part(1, len(text.string) - 1)
        if len(text.split(r"[(\[{]")) > 2:  # The first bracket closes before the end.
            break
        text = inner.stripped()
    return text


def _rows(text: TracedText) -> list[TracedText]:
    nested = _filled(text.split(r"(?<=[\])])[\s,;]*(?=[\[(])"))
    if len(nested) > 1 and all(unbracketed(row) != row for row in nested):
        return [unbracketed(row) for row in nested]
    return [unbracketed(row) for row in _filled(text.split(r"[;\n]"))] or [text]


def _entries(row: TracedText, width: int) -> list[TracedText]:
    """A comma parts entries, unless reading it as part of a number gives the width wanted."""
    spaces = r"(?<![-+*/^\s])\s+(?![\s*/^]|[-+]\s)"
    splits = [_filled(row.split(at)) for at in (rf"\s*[,;&]\s*|{spaces}", rf",\s+|[;&]|{spaces}")]
    splits.append(_filled(row.split(r"[,;&]")))
    return next((split for split in splits if len(split) == width), splits[0] or [row])


def _whole_entries(row: TracedText, width: int) -> list[TracedText]:
    """Refuses a row in which a number seems to have been cut in two."""
    entries = _entries(row, width)
    if len(entries) > width and (mixed := re.search(r"\d +\d+/\d", row.string)):
        raise Unreadable(MIXED_NUMBER_ADVICE, row.origins[mixed.start()])
    for entry in entries:
        if re.match(r"0\d", entry.string):  # The end of 1 000 or of 0,05.
            advice = "Put commas between the entries, and no comma or space within one."
            raise Unreadable(advice, entry.origins[0])
    return entries


def read_shape(text: TracedText, whole: bool) -> Vector:
    """`3x32x32`, `(3, 32, 32)`, `3 32 32` or `torch.Size([3, 32, 32])`."""
    if len(re.findall(_LABELLED_SIZE, text.string)) > 1:
        text = text.sub(_LABELLED_SIZE, "")
    text = unbracketed(text.sub(_WORKING, "").sub(_CALLS, "").sub(r"\.$", ""))
    text = text.sub(r"(?<=\d),(?=0\d\d\b)", "")  # No size starts with a zero: 4,096 is one.
    for separator in (r",\s+|;", r"[xX]|\bby\b", ",", r"\s\*\s", r"\*", r"\s+"):
        if len(sizes := text.split(separator)) > 1:
            break
    if separator.startswith(",") or any(re.search(r",(?!\d{3}\b)", s.string) for s in sizes):
        sizes = [part for size in sizes for part in size.split(r",(?!\d{3}\b)")]
    return tuple(
        read_number(size, whole)
        for size in (_filled(sizes) if separator.startswith(",") else sizes) or [text]
    )


def _filled(parts: list[TracedText]) -> list[TracedText]:
    return [part for part in parts if part.string]


def show_number(value: Fraction, decimals: int | None = None) -> str:
    if value.denominator == 1 and abs(value) < 10**30:
        return str(value)
    if decimals is None:
        return f"{float(value):.10g}"
    # Halves round away from zero, as they do on paper.
    rounded = math.floor(abs(value) * 10**decimals + Fraction(1, 2)) / 10**decimals
    text = f"{math.copysign(rounded, value) + 0.0:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
