"""XBNet, from its own package, with the optimiser and batches of its own example."""

import matplotlib
import numpy as np
import torch
from exchange import serve
from threadpoolctl import threadpool_limits
from XBNet.models import XBNETClassifier
from XBNet.run import run_XBNET


def labels(train, cases, test):
    matplotlib.use("agg")  # It shows a plot when it has trained.
    torch.manual_seed(0)
    sizes = [train.shape[1], 16, 16, 2]
    model = XBNETClassifier(train, cases, 2, input_through_cmd=True, inputs_for_gui=sizes)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    # It only reports on its second table, so that is the training rows again.
    run_XBNET(train, train, cases, cases, model, torch.nn.CrossEntropyLoss(), optimiser, 32, 100)
    return np.argmax(model(torch.tensor(test).float(), train=False).detach().numpy(), axis=1)


if __name__ == "__main__":
    with threadpool_limits(1):
        serve(labels)
