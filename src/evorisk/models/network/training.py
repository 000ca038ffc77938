"""Trains the network in JAX.

The compiled unit is a fixed number of batches, with the inputs padded to a standard width. So all
folds, and tables of any length and of like width, share one compilation.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from evorisk.arrays import Flags, Floats, Integers, Singles
from evorisk.models.network.layers import SIDE, Block, Dense, Weights, log_odds

STEPS = 16  # batches in one compiled call
_LEAST_WIDTH = 32
_MEMORY = 0.98  # of the running average of the weights


class Rates(NamedTuple):
    learning: float
    decay: float


@dataclass(frozen=True)
class Checkpoint:
    epochs: float
    weights: Weights


def checkpoints(
    table: Floats,
    cases: Flags,
    channels: tuple[int, int],
    batch_size: int,
    rates: Rates,
    rng: np.random.Generator,
) -> Iterator[Checkpoint]:
    """Train without end, and yield the running average of the weights after about each epoch."""
    rows, inputs = table.shape
    padded = np.zeros((rows, max(_LEAST_WIDTH, 1 << (inputs - 1).bit_length())), np.float32)
    padded[:, :inputs] = table
    outcomes = cases.astype(np.float32)
    weights = _initial(inputs, padded.shape[1], channels, float(cases.mean()), rng)
    calls = max(1, round(rows / (STEPS * batch_size)))
    batches = _batches(rows, batch_size, rng)
    state = _start(weights, rates)
    seen = 0
    while True:
        for _ in range(calls):
            chosen = next(batches)
            state = _train(state, padded[chosen], outcomes[chosen], rates)
        seen += calls * STEPS * batch_size
        average = jax.device_get(state.average)
        widening = Dense(average.widening.matrix[:inputs], average.widening.bias)
        yield Checkpoint(seen / rows, average._replace(widening=widening))


class _State(NamedTuple):
    weights: Weights
    average: Weights
    optimiser: Any
    steps: Any


def _optimiser(rates: Rates) -> optax.GradientTransformation:
    def matrices(weights: Weights) -> Any:
        return jax.tree.map(lambda array: array.ndim > 1, weights)

    return optax.adamw(rates.learning, weight_decay=rates.decay, mask=matrices)


def _start(weights: Weights, rates: Rates) -> _State:
    """Adam starts from zeros. Making them in NumPy saves compiling a function for each shape."""
    shapes = jax.eval_shape(_optimiser(rates).init, weights)
    zeros = jax.tree.map(lambda shape: np.zeros(shape.shape, shape.dtype), shapes)
    return _State(weights, weights, zeros, np.float32(0))


@jax.jit
def _train(state: _State, tables: Singles, outcomes: Singles, rates: Rates) -> _State:
    def loss(weights: Weights, table: Any, cases: Any) -> Any:
        return optax.sigmoid_binary_cross_entropy(log_odds(jnp, weights, table), cases).mean()

    def step(state: _State, batch: tuple[Any, Any]) -> tuple[_State, None]:
        gradient = jax.grad(loss)(state.weights, *batch)
        updates, optimiser = _optimiser(rates).update(gradient, state.optimiser, state.weights)
        weights = optax.apply_updates(state.weights, updates)
        share = jnp.maximum(1 - _MEMORY, 9 / (10 + state.steps))
        average = optax.incremental_update(weights, state.average, share)
        return _State(weights, average, optimiser, state.steps + 1), None

    return jax.lax.scan(step, state, (tables, outcomes))[0]


def _batches(rows: int, batch_size: int, rng: np.random.Generator) -> Iterator[Integers]:
    """Yield `STEPS` batches at a time, from one shuffled epoch after another."""
    waiting, wanted = np.empty(0, np.int64), STEPS * batch_size
    while True:
        while len(waiting) < wanted:
            waiting = np.append(waiting, rng.permutation(rows))
        yield waiting[:wanted].reshape(STEPS, batch_size)
        waiting = waiting[wanted:]


def _initial(
    inputs: int, width: int, channels: tuple[int, int], prevalence: float, rng: np.random.Generator
) -> Weights:
    def drawn(*shape: int) -> Singles:
        fan_in = max(math.prod(shape[:-1]), 1)
        return rng.normal(0, (0.5 / fan_in) ** 0.5, shape).astype(np.float32)

    def block(before: int, after: int) -> Block:
        zeros = np.zeros(after, np.float32)
        return Block(drawn(9, before, after), zeros, zeros + 1, zeros)

    widening = np.pad(drawn(inputs, SIDE * SIDE), ((0, width - inputs), (0, 0)))
    return Weights(
        Dense(widening, np.zeros(SIDE * SIDE, np.float32)),
        block(1, channels[0]),
        block(*channels),
        Dense(drawn(channels[1], 2), np.log([1 - prevalence, prevalence], dtype=np.float32)),
    )
