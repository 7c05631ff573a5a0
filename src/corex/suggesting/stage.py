"""The stage that suggests a name for each concept."""

from corex.concepts import MAX_CONCEPTS
from corex.errors import LimitError
from corex.induction.dossier import Dossier
from corex.models.cache import NetworkCache
from corex.store import Store
from corex.suggesting.crops import reference_crops
from corex.suggesting.embeddings import image_embeddings, text_embeddings
from corex.suggesting.model import naming_model
from corex.suggesting.scoring import MIN_CROPS, MIN_SCORE, VAGUE, word_scores
from corex.suggesting.words import built_in_words, checked_words
from corex.v1.induction_pb2 import Evidence
from corex.v1.inference_pb2 import SuggestNamesRequest, SuggestNamesResponse


def suggest_names(
    request: SuggestNamesRequest, store: Store, networks: NetworkCache
) -> SuggestNamesResponse:
    if len(request.concepts) > MAX_CONCEPTS:
        raise LimitError(f"One call names at most {MAX_CONCEPTS} concepts. Ask for fewer.")
    words = checked_words(request.words) or built_in_words()
    dossier = Dossier(store.get_message(request.evidence, Evidence), store)
    for concept in request.concepts:
        dossier.profiles.vocabulary.find(concept)  # refuses before the model is loaded
    response = SuggestNamesResponse()
    if not request.concepts:
        return response

    model = naming_model(networks.device)
    candidates, vague = (text_embeddings(model, texts, store) for texts in (words, VAGUE))
    for concept in request.concepts:
        suggestion = response.suggestions.add(concept=concept, model=model.name)
        if len(crops := reference_crops(dossier, concept)) < MIN_CROPS:
            continue
        scores = word_scores(image_embeddings(model, crops, store), candidates, vague, model.scale)
        suggestion.score = scores.max()
        if suggestion.score >= MIN_SCORE:
            suggestion.name = words[scores.argmax()]
    return response
