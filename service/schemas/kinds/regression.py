"""The `regression` job."""

from marshmallow import fields, validate

from kde_core import regress
from service.schemas import estimates as shared
from service.schemas.fields import Number, Whole, about

SUMMARY = "Fit a smooth curve or surface"
EXAMPLE = {"x": [-2, -1, 0, 1, 2], "y": [99, 91, 52, 11, 2], "bandwidth": 0.8, "at": [-0.5, 0.5]}
EXAMPLE_RESULT = {
    "n": 5,
    "at": [-0.5, 0.5],
    "mean": [68.7, 34.03],
    "variance": [722.1, 755.1],
    "bandwidth": [0.8],
    "y_bandwidth": 4.373,
}


class RegressionRequest(shared.PointwiseRequestSchema):
    estimator = regress

    x = shared.points("The predictors.")
    y = shared.column("The response.", required=True)
    weights = shared.weights()
    method = shared.word(
        estimator, "method", metadata=about("The local mean, a local polynomial, or the mean of neighbours.")
    )
    degree = Whole(
        validate=validate.Range(0, 2), metadata=about("Of the polynomial of `loess`: 1 unless given.")
    )
    bandwidth = shared.bandwidth(
        estimator, "The window as a width. Unless a window is given, chosen by leave-one-out."
    )
    span = Number(
        validate=validate.Range(0, 1, min_inclusive=False),
        metadata=about("The window as a share of the rows.", 0.3),
    )
    k = shared.neighbours(estimator)
    kernel = shared.kernel(estimator)
    iterations = Whole(
        validate=validate.Range(min=0), metadata=about("Robustness passes, which discount outliers in y.")
    )
    y_bandwidth = Number(
        validate=validate.Range(min=0), metadata=about("In y's units. Its square is part of `variance`.")
    )
    include = shared.include(estimator)
    confidence = shared.confidence()


class RegressionResult(shared.PointwiseResultSchema):
    kind = shared.kind("regression")
    mean = shared.values("The fit; null where the window holds no row.", required=True)
    variance = shared.values("The predictive variance.", required=True)
    bandwidth = shared.numbers("One for each axis.")
    span = fields.Float()
    k = fields.Integer()
    y_bandwidth = fields.Float()
    band = fields.Nested(shared.BandSchema)
    slope = shared.values("The derivative; with several predictors, a list.")
    candidates = shared.numbers("The windows that were compared.")
    scores = shared.numbers("The leave-one-out mean squared error of each candidate.")


Request, Result = RegressionRequest, RegressionResult
