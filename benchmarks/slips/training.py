"""Sample answers for the topic training, with slips."""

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
    opt = torch.optim.Adam(net.parameters(), lr=0.01)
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
    optimizer.zero_grad()
    # slip: (left out)
    logits = model(x)
    loss = F.cross_entropy(logits, y)
    loss.backward()
    optimizer.step()
    # slip: optimizer.step
    return loss.item()


def evaluate_accuracy(model, batches):
    model.eval()
    # slip: (left out)
    correct = 0
    seen = 0
    with torch.no_grad():
        for xb, yb in batches:
            predicted = model(xb).argmax(1)
            correct += (predicted == yb).sum().item()
            # slip: correct = (predicted == yb).sum().item()
            seen += yb.size(0)
    return correct / seen
    # slip: return correct / len(batches)


def grid_search(validation_loss, lrs, strengths):
    best = None
    lowest = float("inf")
    for lr in lrs:
        for reg in strengths:
            val = validation_loss(lr, reg)
            if val < lowest:
                lowest = val
                # slip: (left out)
                best = (lr, reg)
    return best
    # slip: return lr, reg
