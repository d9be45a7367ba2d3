"""PPO, as both examples use it."""

from typing import Any

import torch
from pack import Layer
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

ENVIRONMENTS, STEPS_EACH = 8, 256


def new_learner(envs: VecEnv, seed: int, **more: Any) -> PPO:
    torch.set_num_threads(1)  # More only slow so small a network down.
    return PPO(
        "MlpPolicy",
        envs,
        n_steps=STEPS_EACH,
        batch_size=256,
        learning_rate=1e-3,
        gamma=0.97,
        ent_coef=0.005,
        seed=seed,
        device="cpu",
        **more,
    )


def layers_of(model: PPO) -> list[Layer]:
    actor = [*model.policy.mlp_extractor.policy_net, model.policy.action_net]
    linear = [layer for layer in actor if isinstance(layer, torch.nn.Linear)]
    return [(layer.weight.tolist(), layer.bias.tolist()) for layer in linear]
