"""The `bandwidth` job."""

from marshmallow import fields

from kde_core import select_bandwidth
from service.schemas import estimates as shared
from service.schemas.fields import Flag, about

SUMMARY = "Choose a density's bandwidth"
EXAMPLE = {"x": [0.4, 0.6, 0.9, 3.1, 3.4], "method": "loo", "candidates": [0.1, 0.3, 1.0]}
EXAMPLE_RESULT = {
    "n": 5,
    "bandwidth": [0.3],
    "method": "loo",
    "candidates": [0.1, 0.3, 1.0],
    "scores": [-3.487, -1.254, -1.875],
    "rules": {"normal": [1.112], "scott": [0.5691], "silverman": [0.9446]},
}


class BandwidthRequest(shared.RequestSchema):
    estimator = select_bandwidth

    x = shared.points("The data.")
    weights = shared.weights()
    kernel = shared.kernel(estimator)
    shape = shared.shape(estimator)
    method = shared.word(
        estimator, "method", metadata=about("A rule of thumb, a plug-in, or a cross-validation.")
    )
    candidates = shared.candidates("Cross-validate these alone, and not all bandwidths.")
    robust = Flag(metadata=about("Guard against pile-ups at the ends, rounding and outliers."))


class BandwidthResult(shared.ResultSchema):
    kind = shared.kind("bandwidth")
    bandwidth = shared.numbers("One for each axis.", required=True)
    method = fields.String(required=True, metadata=about("The method that decided."))
    candidates = shared.numbers(
        "The bandwidths that were cross-validated; of the first axis, if they differ by axis."
    )
    scores = shared.numbers("One for each candidate. `loo` seeks the highest, and `lscv` the lowest.")
    rules = fields.Dict(
        fields.String(),
        shared.numbers("One for each axis."),
        required=True,
        metadata=about("What other methods would choose."),
    )


Request, Result = BandwidthRequest, BandwidthResult
