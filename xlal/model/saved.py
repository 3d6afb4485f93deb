"""Open a saved tagger of any kind."""

from collections import defaultdict
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.lists.entries import Entry, NameList
from xlal.lists.matching import Names
from xlal.model import checkpoint, labels
from xlal.model.features import Featuriser
from xlal.model.head import Head
from xlal.model.joint import SOURCE_WEIGHTS, JointTagger
from xlal.model.lexical import CaseHabits
from xlal.model.narrowing import Narrowing
from xlal.model.network import Network
from xlal.model.projection import Projection
from xlal.model.tagger import FORMAT, HEAD, NAMES, NAMES_FORMAT, SETTINGS, HeadTagger, Tagger
from xlal.storage import read_versioned
from xlal.text.tags import TagSet

Parts = dict[str, dict[str, Any]]


def load(model: str | Path) -> Tagger:
    """Open a model that xlal saved, or any token-classification checkpoint by folder or Hub name."""
    folder = Path(model)
    settings = read_versioned(folder / SETTINGS, FORMAT, _checked) if (folder / SETTINGS).is_file() else {}
    temperature, description = settings.get("temperature", 1.0), settings.get("description") or str(model)
    names = _names(folder, settings["names"]) if "names" in settings else Names()
    if "source" in settings:
        source = folder / settings["source"]
        if not source.is_dir() or (network := Network.load(source)).fingerprint() != settings["fingerprint"]:
            raise XlalError(f"{model} is a head, and needs the source that it was fitted on, at {source}.")
        return _head(_parts(folder), network, settings["types"], temperature, description, names)
    network = Network.load(model)
    tagset = (
        TagSet.of(settings["types"]) if "types" in settings else labels.own_tags(network.labels, str(model))
    )
    # A checkpoint that was trained further in its folder has outgrown its head.
    if not (joint := settings.get("joint")) or joint["fingerprint"] != network.fingerprint():
        return Tagger(network, tagset, temperature, description, hints=Names() if joint else names)
    parts, narrowing = _parts(folder), None
    if "depth" in joint:
        # The checkpoint's types may since have been renamed. The head knows them as they were.
        read = network.shortened(joint["depth"], TagSet(tuple(joint["types"])).tags)
        if arrays := parts.get("narrowing"):
            read = (narrowing := Narrowing(**arrays)).of(read)
    else:
        weights = checkpoint.load_tensors(folder / SOURCE_WEIGHTS)
        read = network.variant(weights, joint["source_labels"], joint["source_scheme"])
    return JointTagger(
        network,
        tagset,
        joint["temperature"],
        description,
        partner=_head(parts, read, joint["types"], joint["head_temperature"], description, names),
        narrowing=narrowing,
        temperature_alone=temperature,
        weight=joint["weight"],
    )


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    """It must hold all that its kind of model is opened by."""
    if "source" in settings:
        itemgetter("types", "fingerprint")(settings)
    if joint := settings.get("joint"):
        layers = ["depth"] if "depth" in joint else ["source_labels", "source_scheme"]
        itemgetter("types", "fingerprint", "temperature", "head_temperature", "weight", *layers)(joint)
    return settings


def _names(folder: Path, digest: str) -> Names:
    with suppress(XlalError, KeyError, TypeError):
        lists = read_versioned(folder / NAMES, NAMES_FORMAT)["lists"]
        names = Names(
            tuple(NameList(each["name"], tuple(map(Entry._make, each["entries"]))) for each in lists)
        )
        if names.digest() == digest:
            return names
    raise XlalError(
        f"{folder / NAMES} is missing or changed, and the model learnt with it. Restore it from a copy."
    )


def _head(
    parts: Parts, network: Network, types: list[str], temperature: float, description: str, names: Names
) -> HeadTagger:
    tagset = TagSet(tuple(types))
    featuriser = Featuriser(
        network, tagset, Projection(**parts["projection"]), CaseHabits(**parts["habits"]), names
    )
    return HeadTagger(
        network, tagset, temperature, description, featuriser=featuriser, head=Head(**parts["head"])
    )


def _parts(folder: Path) -> Parts:
    """The arrays of a head's file, by the part that they belong to."""
    parts: Parts = defaultdict(dict)
    for key, array in checkpoint.load_tensors(folder / HEAD).items():
        part, _, name = key.partition(".")
        parts[part][name] = array.numpy()
    return parts
