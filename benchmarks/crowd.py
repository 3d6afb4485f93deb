"""Each aggregation method's F1 against the gold of files shaped like `xlal aggregate`'s input.

python benchmarks/crowd.py $XLAL_DATA/crowd/dev.jsonl $XLAL_DATA/crowd/test.jsonl
"""

import sys
import time

import numpy as np

import xlal
from xlal.aggregation.agreement import Overlap
from xlal.aggregation.methods import METHODS
from xlal.aggregation.reading import read_crowd
from xlal.aggregation.summary import Aggregation
from xlal.evaluation.scores import score

for path in sys.argv[1:]:
    crowd, gold = read_crowd(path), xlal.read(path, column="gold").full_tags()
    people = {}
    for labellings, tags in zip(crowd.labellings, gold, strict=True):
        for name, given in labellings.items():
            people[name] = people.get(name, Overlap()) + Overlap.of(given, tags)
    for method in METHODS:
        start = time.process_time()
        found = Aggregation.of(crowd, method)
        seconds = time.process_time() - start
        scores = score(gold, [[tag or "O" for tag in tags] for tags in found.corpus.tags])
        pairs = [(each.f1 or 0, people[name].f1 or 0) for name, each in found.annotators.items()]
        correlation = np.corrcoef(pairs, rowvar=False)[0, 1]
        print(
            f"{path} {method}: F1 {scores.f1:.1f} (P {scores.precision:.1f}, R {scores.recall:.1f}), "
            f"{seconds:.1f} s; people's estimated and true F1 correlate at {correlation:.2f}"
        )
