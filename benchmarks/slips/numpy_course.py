"""Sample answers for the topic numpy_course, with slips."""

import numpy as np


def softplus(x):
    inside = 1 + np.exp(x)
    # slip: inside = 1 + np.exp(-x)
    return np.log(inside)
    # slip: return np.log1p(inside)


def mean_squared_error(predictions, targets):
    diff = predictions - targets
    # slip: diff = targets - predictions
    n = diff.size
    loss = np.sum(np.square(diff)) / n
    grad = 2 * diff / n
    # slip: grad = diff / n
    return loss, grad


def affine_forward(x, w, b):
    out = np.dot(x, w) + b
    # slip: out = np.dot(w, x) + b
    cache = (x, w)
    return out, cache
    # slip: return out


def affine_backward(dout, cache):
    x, w = cache
    # slip: w, x = cache
    dx = np.dot(dout, w.T)
    dw = np.dot(x.T, dout)
    # slip: dw = np.dot(x.T, dout) / x.shape[0]
    db = np.sum(dout, axis=0)
    # slip: db = np.sum(dout, axis=1)
    return dx, dw, db


def sgd_momentum(w, dw, config):
    lr = config["learning_rate"]
    mu = config["momentum"]
    vel = config.get("velocity", np.zeros(w.shape))
    # slip: vel = config["velocity"]
    vel = mu * vel - lr * dw
    config["velocity"] = vel
    next_w = w + vel
    # slip: next_w = w - vel
    # slip: next_w = w + lr * vel
    return next_w, config


class Square:
    @staticmethod
    def forward(x):
        out = x**2
        # slip: out = x ^ 2
        return out, x

    @staticmethod
    def backward(dout, cache):
        x = cache
        return 2 * x * dout
        # slip: return 2 * x


class NearestMean:
    def fit(self, x, y):
        self.centers = []
        num_classes = np.max(y) + 1
        for label in range(num_classes):
            members = x[y == label]
            self.centers.append(np.mean(members, axis=0))
            # slip: self.centers.append(np.mean(members))

    def predict(self, x):
        labels = []
        for point in x:
            dists = [np.sqrt(np.sum((point - c) ** 2)) for c in self.centers]
            labels.append(np.argmin(dists))
            # slip: labels.append(np.argmax(dists))
        return np.array(labels)
