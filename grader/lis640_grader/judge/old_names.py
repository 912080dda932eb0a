"""Today's spelling of names that NumPy and Python have dropped."""

import re

from ..wire import Failure

_NUMPY = {
    **{name: name for name in ("int", "float", "complex", "object", "str")},
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "np.inf"),
    **dict.fromkeys(("NaN", "NAN"), "np.nan"),
    "NINF": "-np.inf",
    "float_": "np.float64",
    "complex_": "np.complex128",
    "bool8": "bool",
    "int0": "np.intp",
    "unicode": "str",
    "product": "np.prod",
    "cumproduct": "np.cumprod",
    "alltrue": "np.all",
    "sometrue": "np.any",
    "round_": "np.round",
    "asscalar": "x.item()",
    "asfarray": "np.asarray(x, dtype=float)",
    "alen": "len",
    "rank": "np.ndim",
    "msort": "np.sort(x, axis=0)",
    "mat": "np.asmatrix",
    "math": "math, after `import math`",
    "in1d": "np.isin",
    "row_stack": "np.vstack",
    "trapz": "np.trapezoid",
}
_BUILT_IN = {
    "xrange": "range",
    "raw_input": "input",
    "long": "int",
    "unicode": "str",
    "basestring": "str",
    "unichr": "chr",
    "reduce": "functools.reduce",
    "cmp": "(a > b) - (a < b)",
}
_MEMBERS = {
    "iteritems": "d.items()",
    "iterkeys": "d.keys()",
    "itervalues": "d.values()",
    "has_key": "key in d",
    "izip": "zip",
    "imap": "map",
    "ifilter": "filter",
    "izip_longest": "itertools.zip_longest",
    "maxint": "sys.maxsize",
    "cPickle": "pickle",
    "itemset": "x[index] = value",
    "ptp": "np.ptp(x)",
    "tostring": "x.tobytes()",
}


def modern_spelling(failure: Failure, line: str) -> str:
    """Advice if a name was not found, is an old one, and is in both the error and its line."""
    missing = re.findall(r"\w+", failure.text.partition("\n")[0])
    written = re.findall(r"\w+", line)
    for name in (word for word in missing if word in written):
        if failure.kind == "NameError" and name in _BUILT_IN:
            return f"{name} is Python 2. Write {_BUILT_IN[name]} instead."
        if failure.kind in ("AttributeError", "ImportError", "ModuleNotFoundError"):
            if name in _NUMPY and re.search(rf"\b(np|numpy)(\.| import .*\b){name}\b", line):
                return f"np.{name} is no longer in NumPy. Write {_NUMPY[name]} instead."
            if name in _MEMBERS:
                return f"{name} no longer exists. Write {_MEMBERS[name]} instead."
    return ""
