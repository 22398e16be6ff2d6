"""CLCGAN in PyTorch, with the product's networks, losses and schedule."""

import numpy as np
import torch
from torch.nn import Linear, ModuleList, ReLU, Sequential
from torch.nn.functional import cross_entropy, mse_loss, one_hot

from ..labelled_readings import Classes, Rows

NOISE, BATCH, DISCRIMINATOR_STEPS, WARM_UP = 128, 64, 2, 600
ALPHA, BETA, GAMMA, BLUR, LEARNING_RATE = 0.3, 0.001, 0.01, 0.75, 3e-4


def generate(rows: Rows, classes: Classes, iterations: int, per_class: int) -> Rows:
    """Rows of each fault in turn. Class 0 is healthy."""
    means = np.array([rows[classes == label].mean(axis=0) for label in range(classes.max() + 1)])
    offsets = rows - means[classes]
    # Every fault has the same number of rows, so they make one tensor.
    real = np.array([offsets[classes == label] for label in range(1, len(means))])
    pooled_rows = rows.shape[1] / 4
    covariances = (real.mT @ real + pooled_rows * np.cov(offsets.T)) / (real.shape[1] - 1 + pooled_rows)
    colouring = np.linalg.cholesky(covariances).mT
    generated = train(torch.tensor(real @ np.linalg.inv(colouring), dtype=torch.float32), iterations, per_class)
    result: Rows = means[1:, None] + generated.numpy() @ colouring
    return result.reshape(-1, rows.shape[1])


def train(real: torch.Tensor, iterations: int, per_class: int) -> torch.Tensor:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    faults, count, width = real.shape
    generator = ModuleList([Linear(NOISE + faults, 256), Linear(256 + faults, 128), Linear(128 + faults, width)])
    generator[-1].weight.data *= 0.1
    discriminator = Sequential(
        Linear(width + faults, 256), ReLU(), Linear(256, 64), ReLU(), Linear(64, 32), ReLU(), Linear(32, 1 + faults)
    )
    generator_steps, discriminator_steps = (
        torch.optim.RMSprop(network.parameters(), LEARNING_RATE, foreach=True) for network in (generator, discriminator)
    )
    codes, centres = one_hot(torch.arange(faults)).float(), torch.zeros(faults, width)
    real_then_fake, all_real = (torch.arange(2 * BATCH) < BATCH).float(), torch.ones(BATCH)

    def fake(labels: torch.Tensor) -> torch.Tensor:
        values = noise = torch.randn(len(labels), NOISE)
        code = codes[labels]
        for index, layer in enumerate(generator):
            values = layer(torch.cat([values.relu() if index else values, code], dim=1))
        return values + noise[:, :width]

    def judgement(rows: torch.Tensor, labels: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        output = discriminator(torch.cat([rows + torch.empty_like(rows).uniform_(-BLUR, BLUR), codes[labels]], dim=1))
        return ALPHA * mse_loss(output[:, 0].sigmoid(), targets) + (1 - ALPHA) * cross_entropy(output[:, 1:], labels)

    for iteration in range(iterations):
        drawn = torch.randint(faults, (DISCRIMINATOR_STEPS * BATCH,))
        with torch.no_grad():
            fakes = fake(drawn)
        for labels, rows in zip(drawn.split(BATCH), fakes.split(BATCH), strict=True):
            discriminator_steps.zero_grad()
            both = torch.cat([real[labels, torch.randint(count, (BATCH,))], rows])
            judgement(both, labels.repeat(2), real_then_fake).backward()
            discriminator_steps.step()

        labels = torch.randint(faults, (BATCH,))
        rows = fake(labels)
        generator_steps.zero_grad()
        loss = judgement(rows, labels, all_real) + GAMMA * mse_loss(rows, centres[labels])
        loss.backward(inputs=list(generator.parameters()))
        pace = min(1, ((iteration + 1) / WARM_UP) ** 2, 2 * (1 - iteration / iterations))
        generator_steps.param_groups[0]["lr"] = LEARNING_RATE * pace
        generator_steps.step()
        members = codes[labels].T
        centres += BETA * (members @ (rows.detach() - centres[labels])) / members.sum(1, keepdim=True).clamp(min=1)

    with torch.no_grad():
        return fake(torch.arange(faults).repeat_interleave(per_class)).reshape(faults, per_class, width)
