import math

import torch


def softmax_forward(s):
    probs = torch.zeros(s.shape)
    for i in range(len(s)):
        e = torch.exp(s[i] - max(s[i]))
        probs[i] = e / sum(e)
    return probs


def cross_entropy_loss(s, labels):
    probs = softmax_forward(s)
    loss = 0.0
    for i in range(len(s)):
        loss -= math.log(probs[i][labels[i]])
        probs[i][labels[i]] -= 1
    return loss / len(s), probs / len(s)


def svm_loss(s, labels, delta=1.0):
    N, C = s.shape
    loss = 0
    grad = torch.zeros(N, C)
    for i in range(N):
        for j in range(C):
            if j == labels[i]:
                continue
            m = s[i, j] - s[i, labels[i]] + delta
            if m > 0:
                loss += m
                grad[i, j] += 1
                grad[i, labels[i]] -= 1
    return loss / N, grad / N


def binary_cross_entropy_loss(z, labels):
    p = 1 / (1 + torch.exp(-z.float()))
    loss = -(labels * torch.log(p) + (1 - labels) * torch.log(1 - p))
    return loss.mean().item(), (p - labels) / len(z)


def binary_hinge_loss(s, labels):
    loss = 0
    grad = torch.zeros(len(s))
    for i in range(len(s)):
        if labels[i] * s[i] < 1:
            loss += 1 - labels[i] * s[i]
            grad[i] = -labels[i] / len(s)
    return loss / len(s), grad
