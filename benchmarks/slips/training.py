"""Sample answers for the topic training, with slips."""

import math

import torch
import torch.nn.functional as F
from torch import nn


def train_cnn(batches, num_classes):
    net = nn.Sequential(
        nn.Conv2d(1, 16, 5, padding=2),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(16, 32, 3, padding=1),
        nn.BatchNorm2d(32),
        nn.ReLU(),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(32, num_classes),
    )
    criterion = nn.CrossEntropyLoss()
    opt = torch.optim.Adam(net.parameters(), lr=0.005)
    for images, labels in batches:
        opt.zero_grad()
        # slip: (left out)
        loss = criterion(net(images), labels)
        loss.backward()
        opt.step()
        # slip: (dedented)
    net.eval()
    # slip: (left out)
    return net


def train_step(model, optimizer, x, y):
    model.train()
    # slip: (left out)
    optimizer.zero_grad()
    # slip: (left out)
    scores = model(x)
    # slip: scores = F.softmax(model(x), dim=1)
    loss = F.cross_entropy(scores, y)
    loss.backward()
    optimizer.step()
    # slip: optimizer.step
    return loss.item()


def evaluate_accuracy(model, batches):
    model.eval()
    # slip: (left out)
    correct = 0
    total = 0
    with torch.no_grad():
        for x, y in batches:
            predicted = model(x).argmax(dim=1)
            correct += (predicted == y).sum().item()
            # slip: correct = (predicted == y).sum().item()
            total += len(y)
            # slip: total += 1
    return correct / total


def grid_search(validation_loss, lrs, strengths):
    best = None
    lowest = math.inf
    # slip: lowest = 0
    for lr in lrs:
        for strength in strengths:
            loss = validation_loss(lr, strength)
            if loss < lowest:
                # slip: if best is None or loss < lowest:
                lowest = loss
                # slip: (left out)
                best = (lr, strength)
                # slip: (dedented)
    return best
