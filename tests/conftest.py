import pytest
import spacy
import torch
from hypothesis import settings
from spacy.training import Example

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def pretrained_nlp():
    """The installed pipeline, shared between tests. Load your own if you change it."""
    return spacy.load("en_sense_ner")


@pytest.fixture(scope="session")
def stock_pipeline_path(tmp_path_factory):
    """A small substitute for spaCy's trained English pipelines, with their components."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}
    nlp.add_pipe("tagger", config={"model": {"tok2vec": listener}})
    nlp.add_pipe("parser", config={"model": {"tok2vec": listener}, "min_action_freq": 1})
    nlp.add_pipe("ner")
    text = "In London we heard honking cars, and the hall reeked of fresh paint."
    doc = nlp.make_doc(text)
    annotations = {
        "entities": [(3, 9, "GPE")],
        "tags": ["NN"] * (len(doc) - 1) + ["."],
        "heads": [3] * len(doc),
        "deps": ["ROOT" if token.i == 3 else "dep" for token in doc],
    }
    example = Example.from_dict(doc, annotations)
    optimizer = nlp.initialize(lambda: [example])
    for _ in range(30):
        nlp.update([example], sgd=optimizer)
    path = tmp_path_factory.mktemp("stock_pipeline")
    nlp.to_disk(path)
    return path
