"""Test AUC of the CNN and the two SVMs alone, on the standard cohorts."""

from cohorts import arguments_parser, tabulate
from harness import THREADS, show
from sklearn.metrics import roc_auc_score

import evorisk


def measure(cohort, train, test, cases, outcomes):
    def auc(model):
        model.set_params(random_state=0, n_jobs=THREADS).fit(train, cases)
        return roc_auc_score(outcomes, model.risks(test))

    return {
        "CNN": auc(evorisk.CNNClassifier()),
        "SVM": auc(evorisk.SVMClassifier()),
        "exact SVM": auc(evorisk.SVMClassifier(exact=True)),
    }


if __name__ == "__main__":
    show(tabulate(measure, arguments_parser(__doc__).parse_args()))
