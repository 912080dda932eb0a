"""Real arithmetic at 180 digits that says when it cannot be trusted.

No sum may span more than 50 digits, nor cancel more than 68 unless it cancels them all. So a
true difference shows well before the 68th digit, and rounding errors stay well after it.
"""

from collections.abc import Callable
from typing import Any

import mpmath

Real = Any  # An mpmath number.

mp = mpmath.MPContext()
mp.dps = 180
_SPAN_BITS = 166
_SAME_BITS = 226
_NOISE_BITS = 530
_LARGEST_BITS = 10**6


class Undefined(ArithmeticError):
    """There is no real value, as for log(-1)."""


class OutOfReach(ArithmeticError):
    """There may be a value, but not one that this precision can vouch for."""


def difference(a: Real, b: Real) -> Real:
    """a - b, which is exactly zero where only rounding tells them apart."""
    result = a - b
    return mp.zero if result and a and mp.mag(a) - mp.mag(result) > _SAME_BITS else result


def subtract(a: Real, b: Real) -> Real:
    if a and b and abs(mp.mag(a) - mp.mag(b)) > _SPAN_BITS:
        raise OutOfReach
    result = a - b
    cancelled = mp.mag(a) - mp.mag(result) if a and result else 0
    if _SAME_BITS < cancelled <= _NOISE_BITS:
        raise OutOfReach
    return mp.zero if cancelled > _NOISE_BITS else result


def add(a: Real, b: Real) -> Real:
    return subtract(a, -b)


def divide(a: Real, b: Real) -> Real:
    if not b:
        raise Undefined
    return a / b


def power(base: Real, exponent: Real) -> Real:
    if not base:
        return divide(mp.one, base) if exponent < 0 else mp.mpf(not exponent)
    if abs(_moderate(exponent)) * (abs(mp.mag(base)) + 1) > _LARGEST_BITS:
        raise OutOfReach
    if not difference(exponent, whole := mp.nint(exponent)):
        return base ** int(whole)
    return exp(exponent * log(base))


def exp(x: Real) -> Real:
    return mp.exp(_moderate(x))


def log(x: Real, base: Real = None) -> Real:
    if x <= 0:
        raise Undefined
    natural = mp.ln(x) if difference(x, mp.one) else mp.zero
    return natural if base is None else divide(natural, log(base))


def sqrt(x: Real) -> Real:
    if x < 0:
        raise Undefined
    return mp.sqrt(x)


def root(x: Real, degree: Real) -> Real:
    is_odd = mp.isint(degree) and abs(degree) < _LARGEST_BITS and int(degree) % 2
    return -root(-x, degree) if x < 0 and is_odd else power(x, divide(mp.one, degree))


def floor(x: Real) -> Real:
    if mp.mag(x) > _SPAN_BITS:
        raise OutOfReach
    return mp.floor(x) if difference(x, whole := mp.nint(x)) else whole


def sigmoid(x: Real) -> Real:
    return 1 / add(mp.one, exp(-x))


def tanh(x: Real) -> Real:
    growth = exp(2 * x)
    return subtract(growth, mp.one) / (growth + 1)


def sinh(x: Real) -> Real:
    return subtract(growth := exp(x), 1 / growth) / 2


def cosh(x: Real) -> Real:
    return add(growth := exp(x), 1 / growth) / 2


def sin(x: Real) -> Real:
    return _wave(mp.sin(_moderate(x)))


def cos(x: Real) -> Real:
    return _wave(mp.cos(_moderate(x)))


def erf(x: Real) -> Real:
    if abs(x) > 8:
        raise OutOfReach
    return mp.erf(_moderate(x))


def _wave(value: Real) -> Real:
    return value if mp.mag(value) > -_SAME_BITS else mp.zero


def _moderate(x: Real) -> Real:
    """For functions that would lose a tiny argument, or take long over a huge one."""
    if x and not -_SPAN_BITS < mp.mag(x) < 20:
        raise OutOfReach
    return x


# Each function's fewest and most arguments, and its cost in additions.
FUNCTIONS: dict[str, tuple[Callable[..., Real], int, int, int]] = {
    "exp": (exp, 1, 1, 8),
    "expm1": (lambda x: subtract(exp(x), mp.one), 1, 1, 9),
    "log": (log, 1, 2, 16),
    "log1p": (lambda x: log(add(mp.one, x)), 1, 1, 16),
    "log2": (lambda x: log(x, mp.mpf(2)), 1, 1, 20),
    "log10": (lambda x: log(x, mp.mpf(10)), 1, 1, 20),
    "sqrt": (sqrt, 1, 1, 3),
    "cbrt": (lambda x: root(x, mp.mpf(3)), 1, 1, 28),
    "root": (root, 2, 2, 28),
    "pow": (power, 2, 2, 24),
    "square": (lambda x: x * x, 1, 1, 1),
    "sigmoid": (sigmoid, 1, 1, 11),
    "softplus": (lambda x: log(add(mp.one, exp(x))), 1, 1, 24),
    "tanh": (tanh, 1, 1, 12),
    "coth": (lambda x: divide(mp.one, tanh(x)), 1, 1, 13),
    "atanh": (lambda x: log(divide(add(mp.one, x), subtract(mp.one, x))) / 2, 1, 1, 20),
    "sinh": (sinh, 1, 1, 12),
    "cosh": (cosh, 1, 1, 12),
    "sech": (lambda x: 1 / cosh(x), 1, 1, 13),
    "sin": (sin, 1, 1, 12),
    "cos": (cos, 1, 1, 12),
    "tan": (lambda x: divide(sin(x), cos(x)), 1, 1, 24),
    "sec": (lambda x: divide(mp.one, cos(x)), 1, 1, 13),
    "atan": (lambda x: mp.atan(_moderate(x)), 1, 1, 24),
    "erf": (erf, 1, 1, 150),
    "abs": (abs, 1, 1, 1),
    "sign": (mp.sign, 1, 1, 1),
    "step": (lambda x, at_zero=0: mp.mpf(x > 0 if x else at_zero), 1, 2, 1),
    "float": (lambda x: x, 1, 1, 1),
    "relu": (lambda x: max(x, mp.zero), 1, 1, 1),
    "max": (max, 2, 9, 2),
    "min": (min, 2, 9, 2),
    "clip": (lambda x, low, high: min(max(x, low), high), 3, 3, 2),
    "floor": (floor, 1, 1, 3),
    "ceil": (lambda x: -floor(-x), 1, 1, 3),
    "round": (lambda x: floor(x + 0.5), 1, 1, 4),
    "int": (lambda x: mp.sign(x) * floor(abs(x)), 1, 1, 4),
    "mod": (lambda a, b: difference(a, b * floor(divide(a, b))), 2, 2, 6),
}
