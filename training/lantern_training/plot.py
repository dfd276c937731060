"""A picture of how a training went."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lantern_training.fitting import History


def plot_losses(history: History, path: Path) -> None:
    """The path's suffix picks the format, such as .png or .svg."""
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.subplots()
    epochs = range(1, len(history.training) + 1)
    axes.plot(epochs, history.training, marker=".", label="training")
    axes.plot(epochs, history.validation, marker=".", label="validation")
    positive = min(*history.training, *history.validation) > 0
    axes.set(xlabel="epoch", ylabel="loss", yscale="log" if positive else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    figure.savefig(path)
