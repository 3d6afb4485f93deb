"""Recipes: which text to learn from and be scored on, as data."""

import re
import tomllib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from xlal.errors import XlalError
from xlal.formats.published import Data, Published, corpus_of
from xlal.progress import log
from xlal.text.sentence import Corpus
from xlal.text.spelling import composed
from xlal.text.tags import OUTSIDE, TagSet

PACKAGED = Path(str(resources.files("xlal.recipes") / "__init__.py")).parent


@dataclass(frozen=True)
class Recipe:
    """`types` default to the pool's, and the source to English. `note` credits the data in reports."""

    name: str
    pool: Data
    test: Data
    dev: Data | None = None
    types: tuple[str, ...] = ()
    note: str | None = None
    budget: str = "1000w"
    source: str | None = None
    train: tuple[Data, ...] = ()

    def splits(self, *, dev: bool = False) -> tuple[Corpus, Corpus]:
        """The pool, and the set to score on. No sentence of that set or of the test set stays in the pool."""
        pool, test = corpus_of(self.pool), corpus_of(self.test)
        if dev and self.dev is None:
            raise XlalError(f"The recipe {self.name} has no dev set. Add one as `dev`.")
        scored = corpus_of(self.dev) if dev and self.dev is not None else test
        held = {tuple(map(composed, sentence.words)) for sentence in (*test.sentences, *scored.sentences)}
        labelled = zip(pool.sentences, pool.full_tags(), strict=True)
        kept = [pair for pair in labelled if tuple(map(composed, pair[0].words)) not in held]
        if not kept or not scored.full_tags():
            raise XlalError(
                f"{pool.name} needs sentences that are not in {scored.name}, which needs some too."
            )
        if len(kept) < len(pool):
            log.info("%s: held-out sentences taken out of the pool: %d", self.name, len(pool) - len(kept))
        pool = Corpus([sentence for sentence, _ in kept], [tags for _, tags in kept], pool.name)
        if not (self.types or pool.types):
            raise XlalError(
                f"{pool.name} has no tagged entities. A simulation answers questions from its tags."
            )
        if self.types and (absent := set(self.types) - {*pool.types, *scored.types}):
            log.warning("%s: the data has no %s.", self.name, ", ".join(sorted(absent)))
        return self._limited(pool), self._limited(scored)

    def _limited(self, corpus: Corpus) -> Corpus:
        if not self.types:
            return corpus
        tags = [tuple(tag if tag[2:] in self.types else OUTSIDE for tag in row) for row in corpus.full_tags()]
        return Corpus(corpus.sentences, tags, corpus.name)


def packaged_names() -> list[str]:
    return sorted(path.relative_to(PACKAGED).with_suffix("").as_posix() for path in PACKAGED.glob("*/*.toml"))


def load_recipe(recipe: str | Path) -> Recipe:
    """A recipe file, or a packaged recipe such as `masakhaner1/yor`."""
    path = Path(recipe)
    if not path.is_file():
        if path.as_posix().lower() not in packaged_names():
            raise XlalError(
                f"{recipe} is neither a file nor a packaged recipe: {', '.join(packaged_names())}."
            )
        path = PACKAGED / f"{path.as_posix().lower()}.toml"
    try:
        return _RecipeFile(**tomllib.loads(path.read_text(encoding="utf-8-sig"))).recipe(path)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise XlalError(f"{path} is not a recipe, which is TOML in UTF-8: {error}.") from error
    except ValidationError as error:
        problem = max(error.errors(), key=lambda found: len(found["loc"]))
        key = ".".join(part for part in map(str, problem["loc"]) if re.fullmatch(r"(?!str$)[a-z]\w*", part))
        raise XlalError(f"{path}: {key or problem['loc'][0]}: {problem['msg']}.") from error


class _Download(BaseModel):
    model_config = ConfigDict(extra="forbid")
    path: str
    url: str = Field(pattern="^https?://")
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class _RecipeFile(BaseModel):
    model_config = ConfigDict(extra="forbid")
    format: Annotated[int, Field(le=1)] = 1
    name: str | None = None
    note: str | None = None
    types: tuple[str, ...] = ()
    budget: str = Recipe.budget
    source: str | None = None
    train: tuple[str | _Download, ...] = ()
    pool: str | _Download
    test: str | _Download
    dev: str | _Download | None = None

    def recipe(self, path: Path) -> Recipe:
        def located(data: str | _Download) -> Data:
            if isinstance(data, str):
                return path.parent / Path(data).expanduser()
            return Published(**dict(data), licence=self.note or "")

        beside = self.source and (path.parent / self.source).is_dir()
        return Recipe(
            self.name or path.stem,
            located(self.pool),
            located(self.test),
            located(self.dev) if self.dev else None,
            TagSet.of(self.types).types,
            self.note,
            self.budget,
            str(path.parent / str(self.source)) if beside else self.source,
            tuple(map(located, self.train)),
        )
