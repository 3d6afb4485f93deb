"""The model card that goes with every checkpoint."""

from collections.abc import Sequence

CARD = """\
---
library_name: transformers
pipeline_tag: token-classification
tags: [ner, xlal]
---

# {description}

A named-entity tagger for {types}, made with xlal.

{facts}

The terms of the base model and of the data that it learnt from may limit its use.

## Use

```sh
xlal tag text.txt --model THIS_FOLDER --out tagged.jsonl
```

It is an ordinary checkpoint, so transformers loads it too:

```python
from transformers import pipeline

tagger = pipeline("token-classification", "THIS_FOLDER", aggregation_strategy="first")
```

To get the best from it there, give it words in Unicode NFC, read each at its first subword, and let
`I-` follow only a tag of its own type. Its confidences are best scaled by the temperature in `xlal.json`
({temperature:.2f}).
"""


def card(description: str, types: Sequence[str], temperature: float, facts: Sequence[str]) -> str:
    return CARD.format(
        description=description or "A named-entity tagger",
        types=", ".join(types),
        facts="\n".join(f"- {fact}" for fact in facts if fact),
        temperature=temperature,
    )
