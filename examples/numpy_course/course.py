"""Declares the exercises of model_answers.py, one in each form that lis640 can grade."""

import model_answers as answers
import numpy as np

from lis640_grader import Case, Steps, exercise


# An answer that is wrong only on an edge case earns three quarters.
@exercise(answers.softplus, banned=["logaddexp"], edges=["large inputs"])
def softplus(draw):
    r"""Softplus, $\log(1 + e^x)$, is a smooth version of ReLU."""
    yield Case("a vector", draw.normal(3))
    yield Case("a matrix", draw.normal(2, 4))
    yield Case("large inputs", draw.signed(4, low=10, high=20))


@softplus.mistake("base-10", "The logarithm here is the natural one.")
def _(x):
    return np.log10(1 + np.exp(x))


# A loss with its gradient, which is checked against numerical differences. They weigh the same.
@exercise(
    answers.mean_squared_error,
    returns="loss dpredictions",
    gradient_of="predictions",
    weights={"loss": 1, "dpredictions": 1},
)
def mean_squared_error(draw):
    r"""The loss is $\frac{1}{n} \sum_i (p_i - t_i)^2$, over all $n$ elements."""
    for shape in [(1,), (3,), (2, 3), (4, 2)]:
        yield Case(f"shape {shape}", draw.normal(*shape), draw.normal(*shape))


mean_squared_error.slip(
    "gradient-not-averaged",
    "The loss is a mean, so its gradient is divided by the number of elements too.",
    {" / errors.size": ""},
)


# A forward that returns (out, cache), and a backward that takes the cache.
@exercise(answers.affine_forward, returns="out _cache")
def affine_forward(draw):
    """An affine layer computes $xW + b$ for each row of $x$."""
    for n, d, m in [(1, 2, 1), (2, 3, 4), (3, 3, 3), (4, 1, 2)]:
        yield Case(f"N={n}, D={d}, M={m}", draw.normal(n, d), draw.normal(d, m), draw.normal(m))


@exercise(
    answers.affine_backward,
    backward_of=answers.affine_forward,
    gradient_of="x w b",
    returns="dx dw db",
    points=2,
)
def affine_backward(draw):
    """Each gradient has the shape of the array that it belongs to."""
    yield from affine_forward.cases(draw)


# Settings and state in a dict, carried over several steps.
@exercise(answers.sgd_momentum, steps=Steps(each="dw", carry="w config"), returns="w _config")
def sgd_momentum(draw):
    """Momentum keeps a velocity, which each gradient pushes."""
    for steps in (1, 2, 3, 5):
        config = {"learning_rate": draw.number(0.1, 0.9), "momentum": draw.number(0.5, 0.9)}
        gradients = [draw.normal(3) for _ in range(steps)]
        yield Case(f"{steps} step(s)", draw.normal(3), gradients, config)


sgd_momentum.slip(
    "velocity-not-stored",
    "Every step starts from rest. The next step can only see what is in the config you return.",
    {'config | {"velocity": velocity}': "config"},
)


# Static methods on a class. Each is an exercise: Square.forward and Square.backward.
@exercise(answers.Square.forward, returns="out _cache")
def square_forward(draw):
    """The layer computes $x^2$, element by element."""
    for shape in [(2,), (2, 3), (2, 1, 2)]:
        yield Case(f"shape {shape}", draw.normal(*shape))


@exercise(answers.Square.backward, backward_of=answers.Square.forward, gradient_of="x")
def square_backward(draw):
    """Apply the chain rule."""
    yield from square_forward.cases(draw)


# A class with fit and predict needs a driver: a few lines that say how to use it.
def fit_and_predict(classifier_class, x_train, y_train, x_test):
    classifier = classifier_class()
    classifier.fit(x_train, y_train)
    return classifier.predict(x_test)


@exercise(answers.NearestMean, driver=fit_and_predict, returns="labels", banned=["sklearn"])
def nearest_mean(draw):
    """Training stores one mean per class, and prediction picks the nearest."""
    for classes, features in [(2, 1), (2, 2), (3, 2), (4, 3)]:
        y = np.arange(3 * classes + 1) % classes
        x_train, x_test = draw.normal(len(y), features), draw.normal(12, features, std=0.6)
        yield Case(f"{classes} classes in {features}-d", x_train, y, x_test)
