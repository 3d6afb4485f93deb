"""Recipes: which text to learn from and be scored on, as data."""

import re
import tomllib
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from xlal.errors import XlalError
from xlal.formats.published import Data, Published, corpus_of
from xlal.progress import log
from xlal.text.overlap import overlapping
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import TagSet

FORMAT = 1
PACKAGED = Path(str(resources.files("xlal.recipes") / "__init__.py")).parent


@dataclass(frozen=True)
class Recipe:
    """`types` default to the pool's, and the source to English. `note` credits the data in reports.

    `names` are the files of name lists.
    """

    name: str
    pool: Data
    test: Data
    dev: Data | None = None
    types: tuple[str, ...] = ()
    note: str | None = None
    budget: str = "1000w"
    source: str | None = None
    train: tuple[Data, ...] = ()
    text: tuple[Data, ...] = ()
    names: tuple[str | Path, ...] = ()

    def types_for(self, pool: Corpus) -> tuple[str, ...]:
        return TagSet.of(self.types or pool.types).types

    def splits(self, *, dev: bool = False) -> tuple[Corpus, Corpus]:
        """The pool, and the set to score on. No sentence of that set or of the test set stays in the pool."""
        pool, test = corpus_of(self.pool), corpus_of(self.test)
        if dev and self.dev is None:
            raise XlalError(f"The recipe {self.name} has no dev set. Add one as `dev`.")
        scored = corpus_of(self.dev) if dev and self.dev is not None else test
        kept = pool.without([*test.sentences, *scored.sentences])
        if not kept.full_tags() or not scored.full_tags():
            raise XlalError(
                f"{pool.name} needs sentences that are not in {scored.name}, which needs some too."
            )
        if len(kept) < len(pool):
            log.info("%s: held-out sentences taken out of the pool: %d", self.name, len(pool) - len(kept))
        types = self.types_for(kept)
        kept, scored = (part.with_types(types, only=bool(self.types)) for part in (kept, scored))
        if not types:
            raise XlalError(
                f"{pool.name} has no tagged entities. A simulation answers questions from its tags."
            )
        if absent := {*types, *scored.types} - set(kept.types):
            log.warning("%s: the pool has no %s to learn from.", self.name, ", ".join(sorted(absent)))
        return kept, scored

    def raw_text(self, pool: Corpus, scored: Corpus) -> list[Sentence]:
        """What the source adapts to: the pool, and whatever of `text` is new and is not held out."""
        extra = list({each.words: each for item in self.text for each in corpus_of(item).sentences}.values())
        if not extra:
            return list(pool.sentences)
        held_out = [scored, *(corpus_of(part) for part in (self.test, self.dev) if part)]
        seen = set(overlapping(extra, (each for part in held_out for each in part.sentences), share=0))
        seen.update(overlapping(extra, pool.sentences))
        log.info("%s: extra sentences: %d, less %d pool or held-out", self.name, len(extra), len(seen))
        return [*pool.sentences, *(each for place, each in enumerate(extra) if place not in seen)]

    def training_data(self, pool: Corpus, scored: Corpus) -> list[Data]:
        """What the source is trained on: `train`, less any sentence whose gold the run must not see."""
        data: list[Data] = []
        for item in self.train:
            corpus = corpus_of(item)
            kept = corpus.without([*pool.sentences, *scored.sentences])
            if not kept.sentences:
                raise XlalError(f"{corpus.name} is this run's own text. Train the source on other text.")
            if lost := len(corpus) - len(kept):
                log.warning("%s: pool or held-out sentences kept out of the source: %d", corpus.name, lost)
            data.append(item if isinstance(item, Published) and not lost else kept)
        return data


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
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(format := content.get("format"), int) and format > FORMAT:
            raise XlalError(f"{path} is a recipe for a newer xlal. Upgrade xlal to run it.")
        return _RecipeFile.model_validate(content).recipe(path)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise XlalError(f"{path} is not a recipe, which is TOML in UTF-8: {error}.") from error
    except ValidationError as error:
        problem = max(error.errors(), key=lambda found: len(found["loc"]))
        key = ".".join(part for part in map(str, problem["loc"]) if re.fullmatch(r"[a-z]\w*", part))
        raise XlalError(f"{path}: {key or problem['loc'][0]}: {problem['msg']}.") from error


def _checked_path(path: str) -> str:
    if re.search(r"[\x00-\x1f]", path):
        raise ValueError("TOML reads \\ as an escape. Write / between folders")
    return str(Path(path).expanduser()) if path.startswith("~/") else path


_File = Annotated[str, AfterValidator(_checked_path)]


class _Download(BaseModel):
    model_config = ConfigDict(extra="forbid")
    path: _File
    url: str = Field(pattern="^https?://")
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class _RecipeFile(BaseModel):
    model_config = ConfigDict(extra="forbid")
    format: int = FORMAT
    name: str | None = None
    note: str | None = None
    types: tuple[str, ...] = ()
    budget: str = Recipe.budget
    source: str | None = None
    train: tuple[_File | _Download, ...] = ()
    text: tuple[_File | _Download, ...] = ()
    names: tuple[_File, ...] = ()
    pool: _File | _Download
    test: _File | _Download
    dev: _File | _Download | None = None

    def recipe(self, path: Path) -> Recipe:
        def located(data: str | _Download) -> Data:
            if isinstance(data, str):
                return path.parent / data
            return Published(**dict(data), licence=self.note or "")

        beside = self.source and (path.parent / self.source).is_dir()
        return Recipe(
            self.name or path.stem,
            located(self.pool),
            located(self.test),
            located(self.dev) if self.dev else None,
            self.types,
            self.note,
            self.budget,
            str(path.parent / str(self.source)) if beside else self.source,
            tuple(map(located, self.train)),
            tuple(map(located, self.text)),
            tuple(path.parent / file for file in self.names),
        )
