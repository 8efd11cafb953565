"""The `knn` job."""

from marshmallow import fields

from kde_core import classify
from kde_core.classification.labels import MAX_CLASSES
from service.schemas import estimates as shared
from service.schemas.arrays import Labels
from service.schemas.fields import Flag, about

SUMMARY = "Classify by nearest neighbours, or by class densities"
EXAMPLE = {
    "x": [[4.6, 0.5], [4.2, 0.9], [4.9, 0.2], [0.6, 4.8], [0.3, 5.1]],
    "labels": ["helper", "helper", "helper", "cytotoxic", "cytotoxic"],
    "k": 3,
    "at": [[4.0, 1.0], [1.0, 4.0]],
}
EXAMPLE_RESULT = {
    "n": 5,
    "classes": ["cytotoxic", "helper"],
    "at": [[4.0, 1.0], [1.0, 4.0]],
    "labels": ["helper", "cytotoxic"],
    "probabilities": [[0.0, 1.0], [0.6667, 0.3333]],
    "k": 3,
}


class KnnRequest(shared.PointwiseRequestSchema):
    estimator = classify

    x = shared.points("The training data.")
    labels = shared.column(f"The classes, {MAX_CLASSES:,} at most.", Labels(), required=True)
    method = shared.word(
        estimator,
        "method",
        metadata=about("A vote of neighbours, or the Bayes classifier on class densities."),
    )
    k = shared.neighbours(estimator)
    votes = shared.word(estimator, "votes", metadata=about("Equal votes, or votes by inverse distance."))
    standardize = Flag(metadata=about("Measure each axis in its standard deviations."))
    kernel = shared.kernel(estimator)
    bandwidth = shared.bandwidth(estimator, "For `kde`: a number, one for each axis, or a selector's name.")


class KnnResult(shared.PointwiseResultSchema):
    kind = shared.kind("knn")
    classes = fields.List(fields.Raw(), required=True, metadata=about("Sorted."))
    labels = shared.values("The winning class.", required=True)
    probabilities = shared.values("A list with the share of each of `classes`.", required=True)
    k = fields.Integer(metadata=about("As given, or as chosen."))
    bandwidth = shared.numbers("For `kde`: one for each axis.")
    candidates = fields.List(fields.Integer(), metadata=about("The values of k that were compared."))
    scores = shared.numbers("The leave-one-out accuracy of each candidate.")
    accuracy = fields.Float(metadata=about("By leave-one-out, at the chosen k."))
    recall = shared.numbers("By leave-one-out, for each of `classes`.")


Request, Result = KnnRequest, KnnResult
