"""Test AUC of GA-stacking and of its learners alone, on the standard cohorts."""

from cohorts import arguments_parser, tabulate
from harness import THREADS, one_hot, run_peer, show, timed
from sklearn.metrics import roc_auc_score

import evorisk
from evorisk.columns.encoding import encode_table


def measure(cohort, train, test, cases, outcomes):
    def auc(model):
        model.set_params(random_state=0, n_jobs=THREADS).fit(train, cases)
        return roc_auc_score(outcomes, model.risks(test))

    stack = evorisk.GAStackingClassifier()
    stacked, seconds = timed(auc, stack)
    outputs = stack.model_.outputs(encode_table(stack.columns_, test))
    logistic = run_peer("boosting.logistic_risks", **one_hot(train, test), cases=cases)
    return {
        "stack": stacked,
        "logistic": roc_auc_score(outcomes, logistic),
        **{
            f"its {name}": roc_auc_score(outcomes, scores)
            for name, scores in zip(stack.model_.names, outputs, strict=True)
        },
        "formula": auc(evorisk.FormulaClassifier()),
        "CNN": auc(evorisk.CNNClassifier()),
        "SVM": auc(evorisk.SVMClassifier()),
        "exact SVM": auc(evorisk.SVMClassifier(exact=True)),
        "columns kept": len(stack.importance_) / len(stack.selection_.frequencies),
        "seconds": seconds,
    }


if __name__ == "__main__":
    warm_up = evorisk.simulate(200)  # loads the compiled code, or compiles it
    evorisk.GAStackingClassifier().fit(warm_up.drop("Class"), warm_up["Class"])
    show(tabulate(measure, arguments_parser(__doc__).parse_args()))
