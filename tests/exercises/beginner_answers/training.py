import torch
import torch.nn as nn


def train_step(net, opt, images, labels):
    net.train()
    loss = nn.CrossEntropyLoss()(net(images), labels)
    loss.backward()
    opt.step()
    opt.zero_grad()
    return loss


def evaluate_accuracy(net, loader):
    net.eval()
    correct = total = 0
    for images, labels in loader:
        _, predicted = torch.max(net(images.float()).data, 1)
        correct += (predicted == labels).sum()
        total += labels.size(0)
    return correct / total


def grid_search(run, lrs, regs):
    best_loss = 1e9
    for lr in lrs:
        for reg in regs:
            loss = run(lr, reg)
            if loss < best_loss:
                best_loss, best = loss, [lr, reg]
    return best


def train_cnn(loader, classes):
    net = nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(16, 32, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(32 * 4 * 4, 64),
        nn.ReLU(),
        nn.Linear(64, classes),
    )
    opt = torch.optim.Adam(net.parameters(), lr=1e-3)
    for images, labels in loader:
        train_step(net, opt, images, labels)
    net.eval()
    return net
