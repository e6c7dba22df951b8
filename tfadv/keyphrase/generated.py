"""The built-in corpus: short abstracts made from templates.

A keyphrase is a term that the abstract is about, often with a coined word that no other document has.
Other terms are only mentioned. The name of the field is a keyphrase too, and is never in the text.
"""

import numpy as np

from tfadv.data.documents import Document

_FIELDS = {
    "machine learning": "classifier kernel embedding network optimiser ensemble",
    "marine biology": "reef plankton lagoon larva current habitat",
    "civil engineering": "bridge girder tunnel pavement foundation dam",
    "music theory": "cadence chord melody rhythm scale fugue",
    "public health": "vaccine clinic outbreak screening cohort diet",
    "radio astronomy": "pulsar antenna quasar spectrum nebula telescope",
}
_QUALITIES = (
    "sparse adaptive coastal hybrid large-scale robust periodic stable low-cost dense modular seasonal"
)
_SYLLABLES = "ba ko ri ven tal mu zor pe lin dra sho quin fa gel nor wix"
_TITLES = ("A study of the {}", "On the {}", "Notes on a {}", "Measuring the {}")
# A sentence, and how often its term is a keyphrase.
_SENTENCES = (
    ("We propose a {} for this purpose.", 0.95),
    ("Our main subject is the {}.", 0.95),
    ("The {} is analysed in detail.", 0.9),
    ("Results for the {} are reported.", 0.8),
    ("A new {} is described.", 0.9),
    ("We also touch on the {}.", 0.3),
    ("Earlier work used a {} instead.", 0.05),
    ("The {} is outside our scope.", 0.05),
    ("Unlike the {}, it is cheap.", 0.05),
)


def generated_documents(count: int, generator: np.random.Generator) -> list[Document]:
    return [_document(number, generator) for number in range(count)]


def _document(number: int, generator: np.random.Generator) -> Document:
    field = str(generator.choice(list(_FIELDS)))

    def term() -> str:
        coined = "".join(generator.choice(_SYLLABLES.split(), 3)).capitalize()
        modifiers = [
            word for word in (generator.choice(_QUALITIES.split()), coined) if generator.random() < 0.7
        ]
        return " ".join([*(modifiers or [coined]), generator.choice(_FIELDS[field].split())])

    keyphrases, sentences = [term(), field], []
    for choice in generator.permutation(len(_SENTENCES))[: generator.integers(3, 6)]:
        (sentence, share), subject = _SENTENCES[choice], term()
        sentences.append(sentence.format(subject))
        if generator.random() < share:
            keyphrases.append(subject)
    title = generator.choice(_TITLES).format(keyphrases[0])
    return Document(number, title, " ".join(sentences), tuple(keyphrases))
