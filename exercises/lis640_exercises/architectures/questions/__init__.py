"""Questions on LeNet-5, AlexNet and ResNet. Each prints the layers and conventions that it uses."""
