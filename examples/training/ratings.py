"""Rates a league's snapshots in real matches, plots them, and keeps the best."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pool import Pool

MOST_RATED = 6
"""Each pair plays, so of a long league only some are rated, the last among them."""


def rate(pool: Pool, folder: Path, rounds: int) -> str:
    """Writes ratings.png and Best.zip, and gives the name of the best."""
    names = pool.snapshots[::-1][:: -(-len(pool.snapshots) // MOST_RATED)][::-1]
    options = ["--game", pool.plan["game"], "--rounds", str(rounds), "--json"]
    options += ["--seats", str(pool.plan["seats"]), "--out", str(folder / f"tournament-{pool.steps}")]
    options += [f"--set={setting}" for setting in pool.plan["settings"]]
    bots = [str(folder / f"{name}.zip") for name in names]
    command = [sys.executable, "-m", "arenactl", "tournament", *bots, "Random", *options]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise SystemExit("The tournament did not finish. The training is kept: run the same command again.")
    standings = {each["name"]: each for each in json.loads(done.stdout)["standings"]}
    _plot(names, standings, folder / "ratings.png")
    best = max(reversed(names), key=lambda name: standings[name]["points"])
    shutil.copyfile(folder / f"{best}.zip", folder / "Best.zip")
    return best


def _plot(names: list[str], standings: dict[str, Any], file: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes, steps = figure.subplots(), [int(name.removeprefix("Step")) for name in names]
    # A bot with nothing but wins, or nothing but losses, has no Elo.
    elo, low, high = (
        np.array([standings[name].get(field) for name in names], float)
        for field in ("elo", "eloLow", "eloHigh")
    )
    axes.plot(steps, elo, marker="o", label="Snapshots")
    axes.fill_between(steps, low, high, alpha=0.2, label="Their interval")
    if (baseline := standings["Random"].get("elo")) is not None:
        axes.axhline(baseline, color="grey", linestyle="--", label="Random")
    axes.set(xlabel="Steps of training", ylabel="Elo")
    axes.legend()
    figure.savefig(file)
