import numpy as np
import torch


def linear_forward(X, W, b):
    out = torch.zeros(X.shape[0], W.shape[1])
    for i in range(X.shape[0]):
        for j in range(W.shape[1]):
            out[i, j] = torch.dot(X[i], W[:, j]) + b[j]
    return out


def linear_backward(dout, X, W):
    dX = dout.float().mm(W.t())
    dW = X.t().mm(dout)
    return [dX, dW, dout.sum(0)]


def linear_predict(X, W, b):
    return np.argmax(linear_forward(X, W, b).numpy(), axis=1)


def pick_best_weights(X, y, Ws):
    losses = []
    for W in Ws:
        e = torch.exp(X @ W)
        total = 0
        for i in range(len(y)):
            total -= torch.log(e[i, y[i]] / e[i].sum())
        losses.append(total.item() / len(y))
    return losses.index(min(losses))


def merge_linear_layers(W1, b1, W2, b2):
    return torch.matmul(W1, W2), torch.matmul(b1, W2) + b2


def two_layer_forward(X, W1, b1, W2, b2):
    h = linear_forward(X, W1, b1)
    h[h < 0] = 0
    return linear_forward(h, W2, b2)


def two_layer_backward(dout, X, W1, b1, W2):
    z = linear_forward(X, W1, b1)
    dh, dW2, db2 = linear_backward(dout, z.clamp(min=0), W2)
    dh[z <= 0] = 0
    dX, dW1, db1 = linear_backward(dh, X, W1)
    return dX, dW1, db1, dW2, db2
